provider "kubernetes" {
  host  = var.cluster
  token = "CANARY-cluster-5Vr8Jw3Bk"
}
variable "cluster" {}

resource "kubernetes_secret_v1" "queue" {
  metadata {
    name = "queue"
  }
  data        = { broker = "CANARY-broker-9Xh2Tm6Fc" }
  binary_data = { seed = base64encode("CANARY-seed-4Np7Cd1Sv") }
}
resource "kubernetes_config_map_v1" "grafana" {
  metadata {
    name = "grafana"
  }
  data = {
    "datasources.yaml" = <<-EOT
      datasources:
        - name: metrics
          url: http://prometheus.monitoring.svc:9090
          secureJsonData:
            basicAuthPassword: CANARY-yaml-7Gk3Ry9Ma # rotate yearly
            httpHeaderValue1: Bearer CANARY-header-2Zs6Wq4Je
      webhook_secret: >-
        CANARY-folded-8Db5Lu2Xn
    EOT
    "app.properties"   = "spring.datasource.password=CANARY-props-1Ct9Hf5Vo\nspring.datasource.username=metrics\nseed CANARY-seed-4Np7Cd1Sv\n"
    "jaas.conf"        = "KafkaClient { PlainLoginModule required username=\"svc\" password=\"CANARY-jaas-6Ew4Pb8Ki\"; };"
  }
}
resource "kubernetes_cron_job_v1" "drain" {
  metadata {
    name = "drain"
  }
  spec {
    schedule = "0 3 * * *"
    job_template {
      metadata {}
      spec {
        template {
          metadata {}
          spec {
            image_pull_secrets {
              name = "registry-login"
            }
            container {
              name  = "drain"
              image = "example/drain:1.8"
              args  = ["--broker", "CANARY-broker-9Xh2Tm6Fc", "--api-key=CANARY-args-3Oy8Ng7Qt", "--secret-name", "queue"]
            }
            volume {
              name = "tls"
              secret {
                secret_name = "drain-tls"
              }
            }
          }
        }
      }
    }
  }
}
