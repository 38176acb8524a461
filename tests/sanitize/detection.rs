//! What is found without a mark. In an expected text, `«text»` stands for the token of that text.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::plans::{entry, plan_after, plan_of, sanitize, token};
use crate::support::{Scratch, corpus};

const RANDOM: &str = "Zx8Qw2Lm9Rt4Vb7Nk3Hs";

fn token_of(text: &str) -> String {
    token(&json!(text).to_string())
}

/// The plain text that `template` stands for, and what should become of it.
fn sides(template: &str) -> [String; 2] {
    let parts = || template.split(['«', '»']).enumerate();
    let hidden = parts().map(|(n, part)| if n % 2 == 1 { token_of(part) } else { part.into() });
    [parts().map(|(_, part)| part).collect(), hidden.collect()]
}

fn sanitized(value: &Value) -> Value {
    let mut input = sanitize(plan_after(&value.to_string(), "false"));
    input["terraform"]["resource_changes"][0]["change"]["after"].take()
}

/// Checks each text wherever in a block of the scan for clues it may start, and across the end of a stripe.
#[track_caller]
fn assert_texts(templates: &[&str]) {
    let indents = || (0..64).chain(448..512);
    for template in templates {
        let [plain, hidden] = sides(template).map(|text| {
            Value::from_iter(indents().map(|indent| format!("{}\n{text}", "~".repeat(indent))))
        });
        let actual = sanitized(&plain);
        (0..indents().count()).for_each(|at| assert_eq!(actual[at], hidden[at], "{template}"));
    }
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
    gzip.write_all(bytes).unwrap();
    gzip.finish().unwrap()
}

#[test]
fn the_last_word_of_a_name_decides() {
    let is_hidden = |name: &str, value: &str| sanitized(&json!({name: value}))[name] != value;
    let always = "password DB_PASSWORD adminPassword PGPASSWORD db-pass DB_PW password2 API_KEY_2 apiKey \
        x-api-key client_secret auth_token privateKey private_key_base64 secret_key_base SecretString \
        DB_PASSWORD_PROD api-key-staging pw_qa auth_token_development_2";
    for name in always.split(' ') {
        assert!(is_hidden(name, "changeme"), "{name}");
    }
    for name in "STRIPE_KEY signing_key auth credentials secret".split(' ') {
        assert!(is_hidden(name, RANDOM) && !is_hidden(name, "orders-by-day"), "{name}");
    }
    let never = "http_tokens secret_id kms_key_id token_endpoint password_length secret_name bypass \
        monkey hash_key public_key KMS_KEY creation_token key_name passwordFile \
        password_policy token_device secret_prod_id public_key_prod is_prod";
    for name in never.split(' ') {
        assert!(!is_hidden(name, RANDOM), "{name}");
    }
}

#[test]
fn a_reference_under_a_telling_name_stays() {
    let references = [
        "arn:aws:secretsmanager:us-east-1:123456789012:secret:prod/db-AbCdEf",
        "projects/shop/secrets/db/versions/1",
        "/run/secrets/db_password",
        "https://login.example.com/token",
        "{{resolve:ssm:db}}",
        "${DB_PASSWORD}",
        "$DB_PASSWORD",
        "<your password>",
        "required",
        "****",
        "0",
        "",
    ];
    for reference in references {
        assert_eq!(sanitized(&json!({"password": reference}))["password"], reference);
    }
    for secret in ["/Zx8Qw2Lm9+Rt4Vb7Nk3", "$2b$10$abc", "123456"] {
        assert_eq!(sanitized(&json!({"password": secret}))["password"], token_of(secret));
    }
}

#[test]
fn a_name_may_stand_beside_its_value() {
    let cases = [
        r#"[{"name":"DB_PASSWORD","value":"«abc»"},{"name":"LEVEL","value":"info"}]"#,
        r#"{"ParameterValue":"«abc»","ParameterKey":"AdminPassword"}"#,
        r#"{"http_header_name":"X-Origin-Secret","values":["«abc»"]}"#,
        r#"{"name":"/prod/db/password","insecure_value":"«abc»"}"#,
        r#"["login","--password","«abc»","--token","--verbose","host"]"#,
        r#"{"password":["«--key»","«abc»"]}"#,
        r#"{"password":["«abc»"],"passwords":{"ann":"«Zx8Qw2Lm9Rt4Vb7Nk3Hs»","of":"staff"}}"#,
    ];
    for case in cases {
        let [plain, hidden] = sides(case).map(|json| serde_json::from_str::<Value>(&json).unwrap());
        assert_eq!(sanitized(&plain), hidden);
    }
}

#[test]
fn in_text_only_the_value_gives_way() {
    assert_texts(&[
        "export MYSQL_ROOT_PASSWORD=«a;b&c» && run",
        "pass=«abc»",
        "DB_PASSWORD_PROD=«abc» TOKEN_PRODUCT=shop TOKEN_DEV_URL=here",
        "Server=db;Password=«abc»;User Id=app",
        "https://example.com/?token=«abc»&page=2",
        "[smtp]\npassword = «two words» # changed\nhost = smtp",
        "auth:\n  adminPassword: «abc»\n  user: ann",
        "\"clientSecret\": \"«abc»\"",
        "api_key: |\n  «abc»\nnext: 1",
        "- name: JWT_SECRET\n  value: «abc»\n- name: LEVEL\n  value: info",
        r#"[{"name":"JWT_SECRET","value":"«abc»"}]"#,
        r#"{"inner":"{\"password\":\"«abc»\"}"}"#,
        r#"["DB_PASSWORD=«abc»","--token","«def»"]"#,
        "$password = '«a b»';",
        "<password>«abc»</password>",
        "tailscale up --authkey «abc» --ssh",
        "bindpw «Abc-def-123»",
        "Authorization: «Bearer abc»",
        "curl -H 'X: Bearer «Zx8Qw2Lm9Rt4Vb7Nk3Hs»'",
        // These stay.
        r#"{"password":null,"token":7}"#,
        "arn:aws:secretsmanager:us-east-1:1:secret:prod/db:password::",
        "if token == other",
        "token = get_token()",
        "password = var.db_password",
        "PASSWORD=$(cat /run/secrets/db)",
        "The password must be rotated, and the token: never shared.",
        "proxy_pass backend;",
    ]);
}

#[test]
fn known_formats_are_hidden_under_any_name() {
    assert_texts(&[
        "id «AKIACANARYFAKE2345AB».",
        "git clone https://«ghp_CANARYfakeA1000000000000000000000000»@example.com/a",
        "«xoxb-1234-5678-abcdefghijklmnopqrstuvwx»",
        "«eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJmYWtlIn0.c2lnbmF0dXJl»",
        "https://hooks.slack.com/services/«T00000000/B00000000/CANARYfakeSlackHook00001»",
        "postgres://app:«p@ss/w»@db:5432/app?x=a@b redis://:«abc»@cache",
        "app:«abc»@tcp(db:3306)/app",
        "curl -u app:«abc» https://example.com; mysql -u root -p«def» shop",
        "CREATE USER app IDENTIFIED BY '«abc»';",
        "redis-cli -h cache -a «abc» ping; ls -a b",
        "echo 'root:«a b|c»' | sudo chpasswd && echo ann:«def»|chpasswd",
        "chpasswd:\n  expire: false\n  list: |\n    root:«abc\n    ann:def»\nusers:\n  - ann",
        "a «-----BEGIN EC PRIVATE KEY-----\n  MHcCAQEEIBx7Qk2\n  -----END EC PRIVATE KEY-----» b",
        // These stay.
        "https://example.com:8443/a@b https://user-docs.example.com/a@b ssh://git@example.com/a",
        "postgres://app:${PASSWORD}@db/app",
        "echo \"root:$PASSWORD\" | chpasswd; echo | chpasswd",
        "chpasswd:\n  list: |\n  expire: false",
        "echo step:one; cat logins | chpasswd",
        "docker run -u 1000:1000 -p 80:80; mkdir -p a",
        "-----BEGIN CERTIFICATE-----\nMHcCAQEEIBx7Qk2\n-----END CERTIFICATE-----",
        "grep -- '-----BEGIN PRIVATE KEY-----' file",
        "ASIA_PACIFIC_SOUTHEAST_ONE eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9",
    ]);
}

#[test]
fn an_encoding_that_holds_a_secret_is_hidden_as_a_whole() {
    let encodings: [fn(&str) -> String; 7] = [
        |text| BASE64_STANDARD.encode(text),
        |text| BASE64_URL_SAFE_NO_PAD.encode(text),
        |text| format!("a/path-{}", BASE64_STANDARD.encode(text)),
        |text| BASE64_STANDARD.encode(gzip(BASE64_STANDARD.encode(text).as_bytes())),
        |text| BASE64_STANDARD.encode([&[0xff, 0, 0x80], text.as_bytes()].concat()),
        |text| BASE64_STANDARD.encode(text.bytes().flat_map(|byte| [byte, 0]).collect::<Vec<_>>()),
        |text| {
            let encoded = BASE64_STANDARD.encode(format!("{:50}{text}", ""));
            format!("{}\r\n  {}", &encoded[..76], &encoded[76..])
        },
    ];
    for (number, encode) in encodings.into_iter().enumerate() {
        for lead in ["", "a", "ab"] {
            let [copy, named, ordinary] = [RANDOM, " DB_PASSWORD=hunter2 ", "nothing to see here"]
                .map(|text| encode(&format!("{lead}{text}???")));
            let texts = [&copy, &named, &ordinary].map(|encoded| format!("data: {encoded}\n"));
            let expected =
                [token_of(&copy), token_of(&named), ordinary].map(|it| format!("data: {it}\n"));
            let actual = sanitized(&json!({"token": RANDOM, "texts": texts}));
            assert_eq!(actual["texts"], json!(expected), "encoding {number} after {lead:?}");
        }
    }
}

#[test]
fn what_is_encoded_too_deep_to_search_is_hidden() {
    let encoded =
        |depth| (0..depth).fold("nothing to see".to_owned(), |it, _| BASE64_STANDARD.encode(it));
    assert_eq!(
        sanitized(&json!([encoded(4), encoded(5)])),
        json!([encoded(4), token_of(&encoded(5))])
    );
}

#[test]
fn the_other_value_of_a_rotated_secret_is_hidden_too() {
    let cases = [
        // (before, after)
        ("«old»", "«Zx8Qw2Lm9Rt4Vb7Nk3Hs»"),
        ("«Zx8Qw2Lm9Rt4Vb7Nk3Hs»", "«new»"),
        ("join «old» now\nimage:1", "join «Zx8Qw2Lm9Rt4Vb7Nk3Hs» now\nimage:2"),
        ("v1 «Zx8Qw2Lm9Rt4Vb7Nk3Hs» a", "v2 «Zx8Qw2Lm9Rt4Vb7Nk3Hs» b"),
        ("«all else was different»", "join «Zx8Qw2Lm9Rt4Vb7Nk3Hs» now"),
        ("join «Zx8Qw2Lm9Rt4Vb7Nk3Hs» now", "all else is different"),
    ];
    for (before, after) in cases {
        let [before, after] = [before, after].map(sides);
        let [old, new] =
            [&before[0], &after[0]].map(|text| json!({"a": ["moved", text], "token": RANDOM}));
        let input = sanitize(plan_of(&entry("t", &format!(r#""before":{old},"after":{new}"#))));
        let change = &input["terraform"]["resource_changes"][0]["change"];
        assert_eq!([&change["before"]["a"][1], &change["after"]["a"][1]], [&before[1], &after[1]]);
    }
}

#[test]
fn a_secret_in_an_address_is_replaced_alike_everywhere() {
    let plan = corpus::plan("modules-tf115");
    let output = Scratch::new().run(&[&plan.path(), "--shape", "plan"]).ok().json();
    let hidden = token_of("CANARY-modules-index");
    let has_it = |resources: &Value| {
        let address = format!(r#"terraform_data.tenant["{hidden}"]"#);
        resources
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["address"] == address && it["index"] == hidden)
    };
    assert!(
        has_it(&output["resource_changes"])
            && has_it(&output["planned_values"]["root_module"]["resources"])
    );
}

#[test]
fn the_public_half_of_a_key_stays_readable() {
    let mut input = sanitize(corpus::read("leaks/bastion-update.json"));
    let entries = input["terraform"]["resource_changes"].take();
    let host =
        entries.as_array().unwrap().iter().find(|it| it["address"] == "tls_private_key.host");
    let key = host.unwrap()["change"]["after"]["public_key_openssh"].as_str().unwrap();
    assert!(key.starts_with("ssh-rsa ") && !key.contains("sanitized:"), "{key}");
}

#[test]
fn a_report_does_not_bring_the_plan_back() {
    let (scratch, plan) = (Scratch::new(), corpus::read("effects/provider-key.json"));
    let raw = String::from_utf8(plan.clone()).unwrap();
    let report = json!({"code": [[1, raw]], "entity": ["Xk29!vQz81Lm", "hunter2", "input: \"hunter2\""], "id": "A"});
    scratch.write("scan.custom.zenfra.json", report.to_string());
    let input = scratch.pipe(&["--reports", "."], plan).ok().json();
    let entity =
        ["«Xk29!vQz81Lm»", "«hunter2»", "input: \"«hunter2»\""].map(|it| sides(it)[1].clone());
    let expected = json!({"code": [[1, token_of(&raw)]], "entity": entity, "id": "A"});
    assert_eq!(input["third_party_metadata"]["custom"]["scan"], expected);
}

#[test]
fn explain_names_each_rule() {
    let old = json!({"f": "old value"});
    let new = json!({
        "a_token": RANDOM, "b": "postgres://a:b1@c", "c": BASE64_STANDARD.encode(RANDOM), "f": RANDOM,
        "d": crate::reference::leaks::digests(RANDOM)[0], "e": {RANDOM: 1},
    });
    let plan = plan_of(&entry("t", &format!(r#""before":{old},"after":{new}"#)));
    let expected = [
        "before.f: other value of a rotated secret (step 7)",
        "after.a_token: telling name (step 6)",
        "after.b: known format (step 5)",
        "after.c: encoded copy of a secret (step 4)",
        "after.d: digest of a secret (step 4)",
        &format!("after.e[{:?}]: copy of a secret (step 4)", token_of(RANDOM)),
        "after.f: copy of a secret (step 4)",
    ];
    let stderr = Scratch::new().pipe(&["--explain"], plan).ok().stderr;
    assert_eq!(stderr, expected.map(|line| format!("replaced t.x: {line}\n")).concat());
}

#[test]
fn opposite_a_named_secret_only_a_reference_stays() {
    let (old, new) = (
        json!({"A_KEY": "not random", "token": RANDOM}),
        json!({"A_KEY": RANDOM, "token": "${TOKEN}"}),
    );
    let input = sanitize(plan_of(&entry("t", &format!(r#""before":{old},"after":{new}"#))));
    let change = &input["terraform"]["resource_changes"][0]["change"];
    assert_eq!(change["before"]["A_KEY"], token_of("not random"));
    assert_eq!(change["after"]["token"], "${TOKEN}");
}

#[test]
fn what_a_marked_password_encodes_is_sought_however_ordinary_it_looks() {
    let password = json!({"password": BASE64_STANDARD.encode("correct-horse-battery")});
    let holder =
        entry("t", &format!(r#""after":{password},"after_sensitive":{{"password":true}}"#));
    let input =
        sanitize(plan_of(&[holder, entry("u", r#""after":"correct-horse-battery""#)].join(",")));
    let copy = &input["terraform"]["resource_changes"][1]["change"]["after"];
    assert_eq!(*copy, token_of("correct-horse-battery"));
}
