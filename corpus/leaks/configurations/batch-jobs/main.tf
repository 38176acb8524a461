provider "aws" {
  region                      = "eu-central-1"
  access_key                  = "AKIACANARYFAKE6789CD"
  secret_key                  = "CANARY/provider+9Tq4Wn7Rb2Xk5Lm8Vc3Hd6Jf"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
}

variable "warehouse" {
  sensitive = true
  default   = { host = "warehouse.internal.example.com", region = "eu-central-1", login = "CANARY-wh 5Gz&8Pq'2" }
}
variable "origin" {
  default = "CANARY-origin-7Kd2Mv9Qs"
}

locals {
  role = "arn:aws:iam::123456789012:role/batch-runner"
}

resource "aws_glue_connection" "reports" {
  name = "reports"
  connection_properties = {
    JDBC_CONNECTION_URL = "jdbc:postgresql://warehouse.internal.example.com:5432/reports"
    USERNAME            = "reporter"
    PASSWORD            = "CANARY-glue-3Hx8Bn5Tw"
  }
}
resource "aws_glue_job" "export" {
  name     = "nightly-export"
  role_arn = local.role
  command {
    script_location = "s3://example-batch-scripts/export.py"
  }
  default_arguments = {
    "--db-password" = "CANARY-arg-6Rm1Zc4Yp"
    "--source"      = "jdbc:sqlserver://mssql.example.com:1433;user=etl;password=CANARY-jdbc-9Wf2Ks7Ld;encrypt=true"
    "--login"       = "reporter/CANARY-glue-3Hx8Bn5Tw@reports"
    "--job-language" = "python"
  }
}
resource "aws_batch_job_definition" "load" {
  name = "load"
  type = "container"
  container_properties = jsonencode({
    image                = "example/loader:4.2"
    command              = ["load", "--token", "CANARY-flag-2Vb7Nq5Xe", "--verbose"]
    resourceRequirements = [{ type = "VCPU", value = "1" }, { type = "MEMORY", value = "512" }]
    environment = [
      { name = "MYSQL_DSN", value = "etl:CANARY-dsn-8Jt3Fw6Ga@tcp(mysql.example.com:3306)/etl" },
      { name = "SENTRY_DSN", value = "https://c4a7f1e09b3d4c2a8e6f5d7b9a1c3e5f@o1.ingest.example.com/42" },
      { name = "MAILGUN_KEY", value = "CANARYmail4Qd8Zr2Wk6Tn9" },
    ]
  })
}
resource "aws_codebuild_project" "release" {
  name         = "release"
  service_role = local.role
  artifacts {
    type = "NO_ARTIFACTS"
  }
  environment {
    compute_type = "BUILD_GENERAL1_SMALL"
    image        = "aws/codebuild/standard:7.0"
    type         = "LINUX_CONTAINER"
    environment_variable {
      name  = "NPM_TOKEN"
      value = "CANARY-npm-5Lp9Dc2Hv"
    }
    environment_variable {
      name  = "SIGNING_PASSWORD"
      type  = "PARAMETER_STORE"
      value = "/release/signing"
    }
  }
  source {
    type      = "NO_SOURCE"
    buildspec = <<-EOT
      version: 0.2
      phases:
        build:
          commands:
            - docker login -u ci --password CANARY-docker-4Sy7Gb1Mk registry.example.com
            - 'curl -H "Authorization: Bearer CANARY-bearer-7Ne3Xq8Jr" https://deploy.example.com/hook'
            - curl -u deploy:CANARY-curl-1Fk6Pw9Cz https://artifacts.example.com/upload
            - mysql -u root -pCANARY-mysqlp-3Tg8Vh5Bs -e "CREATE USER app IDENTIFIED BY 'CANARY-sql-6Qa2Ld7Wx'"
    EOT
  }
}
resource "aws_cloudformation_stack" "legacy" {
  name       = "legacy"
  parameters = { DBPassword = "CANARY-cfn-8Mz4Rj2Ku", InstanceType = "t3.small" }
  template_body = jsonencode({ Resources = { Topic = { Type = "AWS::SNS::Topic", Properties = {
    Tags = [{ Value = "CANARY-pair-5Xc9Ht3Np", Key = "PagerToken" }]
  } } } })
}
resource "aws_sfn_activity" "audit" {
  name = "audit"
  tags = { checksum = base64sha256("CANARY-glue-3Hx8Bn5Tw") }
}
resource "aws_lb_listener_rule" "origin" {
  listener_arn = "arn:aws:elasticloadbalancing:eu-central-1:123456789012:listener/app/web/50dc6c495c0c9188/f2f7dc8efc522ab2"
  action {
    type = "fixed-response"
    fixed_response {
      content_type = "text/plain"
      status_code  = "200"
    }
  }
  condition {
    http_header {
      http_header_name = "X-Origin-Secret"
      values           = [var.origin]
    }
  }
}
resource "aws_launch_template" "windows" {
  name = "windows"
  user_data = base64encode(<<-EOT
    <powershell>
    $AdminPassword = "CANARY-ps-9Bw5Ek2Rt"
    powershell -EncodedCommand ${textencodebase64("net user backup ${nonsensitive(var.warehouse.login)} /add", "UTF-16LE")}
    </powershell>
  EOT
  )
}
resource "aws_mq_configuration" "broker" {
  name           = "broker"
  engine_type    = "ActiveMQ"
  engine_version = "5.18"
  data           = <<-EOT
    <broker><authenticationUser username="app" password="CANARY-xml-2Yn6Sf8Dq"/><secret>CANARY-element-7Uc4Aj1Gm</secret></broker>
  EOT
}
