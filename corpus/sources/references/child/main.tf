resource "terraform_data" "single" {
  for_each = toset(["k"])
  input    = "in a module"
}

resource "terraform_data" "of_each" {
  for_each         = terraform_data.single
  triggers_replace = each.value.id
}
