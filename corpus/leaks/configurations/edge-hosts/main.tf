variable "vpn" {
  sensitive = true
  default   = "CANARY-vpn-4Jm8Qx2Wd"
}
variable "pin" {
  sensitive = true
  default   = "Zk4#9v"
}

resource "random_password" "cache" {
  length           = 14
  override_special = "!#&<"
}
resource "tls_private_key" "signing" {
  algorithm   = "ECDSA"
  ecdsa_curve = "P384"
}
data "cloudinit_config" "edge" {
  part {
    content_type = "text/cloud-config"
    content = yamlencode({
      write_files = [{ path = "/etc/vpn.conf", encoding = "gz+b64", content = base64gzip("join ${var.vpn}\n") }]
      chpasswd    = { list = "ops:CANARY-chpasswd-6Hs3Vn9Lb" }
    })
  }
}
data "cloudinit_config" "plain" {
  gzip          = false
  base64_encode = false
  part {
    content = "#!/bin/sh\nvpn-up ${var.vpn} --quiet\nunlock ${var.pin}\nsystemctl enable vpn\n"
  }
}
resource "terraform_data" "edge" {
  input = { packed = data.cloudinit_config.edge.rendered, plain = data.cloudinit_config.plain.rendered }
}
resource "terraform_data" "cache" {
  input = {
    url   = "redis://:${urlencode(nonsensitive(random_password.cache.result))}@cache.example.com:6379"
    line  = "cache ${nonsensitive(random_password.cache.result)}"
    body  = join("", slice(split("\n", trimspace(nonsensitive(tls_private_key.signing.private_key_pem))), 1, 5))
    stamp = sha1(nonsensitive(random_password.cache.result))
  }
}
resource "terraform_data" "per_secret" {
  for_each = toset([nonsensitive(sha256(var.vpn))])
  input    = "rotates-with-the-key"
}
resource "local_file" "settings" {
  filename = "settings.toml"
  content  = <<-EOT
    [database]
    host = "edge-db.example.com"
    password = 'CANARY-toml-8Pe2Kr5Yf'
    [wireguard]
    PrivateKey = CANARYfakeWg7Dq3Lx9Tz5Nc1Vb8Hm4Sj6Rk2Fy0AAA=
    machine git.example.com login ci password CANARY-netrc-3Wu7Gc4Zh
  EOT
}
