//! Turns a Terraform or OpenTofu plan into a policy input that holds no secrets.

pub mod verdict;
