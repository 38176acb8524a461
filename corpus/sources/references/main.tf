# Owners are named by their `input`. A companion has its owner in `triggers_replace`.

resource "terraform_data" "single" { input = "single" }
resource "terraform_data" "alone" { input = "alone" }
resource "terraform_data" "of_single" { triggers_replace = terraform_data.single.id }

resource "terraform_data" "counted" {
  count = 3
  input = "counted ${count.index}"
}

resource "terraform_data" "of_first" { triggers_replace = terraform_data.counted[0].id }

resource "terraform_data" "keyed" {
  for_each = toset(["a", "b.c"])
  input    = "keyed ${each.key}"
}

resource "terraform_data" "of_a" {
  for_each         = toset(["a"])
  triggers_replace = terraform_data.keyed[each.key].id
}

module "child" {
  source   = "./child"
  for_each = toset(["x"])
}
