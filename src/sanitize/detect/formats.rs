//! Secrets that are known by their form, whatever they are called and whether or not they are marked.

use std::ops::Range;

use crate::sanitize::appearance;
use crate::sanitize::byte_set::{ALPHANUMERIC, ByteSet, WHITESPACE};

/// A key that its issuer starts with a fixed prefix.
struct Prefixed {
    prefix: &'static str,
    /// What may follow besides letters and digits. Only `+-./_` can.
    signs: &'static str,
    /// How many bytes follow at least.
    len: usize,
}

const fn row(prefix: &'static str, signs: &'static str, len: usize) -> Prefixed {
    Prefixed { prefix, signs, len }
}

/// To cover another issuer, add a row. A prefix that ends in `/` is a URL's, and stays visible.
const PREFIXED: &[Prefixed] = &[
    row("AKIA", "", 16),                         // AWS
    row("ASIA", "", 16),                         // AWS, temporary
    row("AIza", "-_", 35),                       // Google
    row("GOCSPX-", "-_", 24),                    // Google, OAuth client
    row("ya29.", "-_.", 30),                     // Google, OAuth access
    row("LTAI", "", 16),                         // Alibaba Cloud
    row("dop_v1_", "", 40),                      // DigitalOcean
    row("doo_v1_", "", 40),                      // DigitalOcean, OAuth
    row("ghp_", "", 30),                         // GitHub, personal
    row("gho_", "", 30),                         // GitHub, OAuth
    row("ghu_", "", 30),                         // GitHub, user
    row("ghs_", "", 30),                         // GitHub, server
    row("ghr_", "", 30),                         // GitHub, refresh
    row("github_pat_", "_", 30),                 // GitHub, fine-grained
    row("glpat-", "-_.", 20),                    // GitLab, personal
    row("glrt-", "-_.", 20),                     // GitLab, runner
    row("gldt-", "-_.", 20),                     // GitLab, deploy
    row("glptt-", "-_.", 20),                    // GitLab, trigger
    row("ATBB", "", 28),                         // Bitbucket
    row("ATATT3", "-_", 40),                     // Atlassian
    row("dckr_pat_", "-_", 20),                  // Docker Hub
    row("npm_", "", 36),                         // npm
    row("pypi-AgE", "-_", 40),                   // PyPI
    row("hvs.", "-_", 24),                       // Vault
    row("hvb.", "-_", 24),                       // Vault, batch
    row("atlasv1.", "-_", 40),                   // HCP Terraform
    row("xoxb-", "-", 20),                       // Slack, bot
    row("xoxp-", "-", 20),                       // Slack, user
    row("xoxa-", "-", 20),                       // Slack, workspace
    row("xapp-", "-", 20),                       // Slack, app
    row("sk_live_", "", 16),                     // Stripe
    row("sk_test_", "", 16),                     // Stripe, test
    row("rk_live_", "", 16),                     // Stripe, restricted
    row("whsec_", "+/", 24),                     // Stripe, webhook
    row("SG.", "-_.", 40),                       // SendGrid
    row("sk-proj-", "-_", 32),                   // OpenAI
    row("sk-ant-", "-_", 32),                    // Anthropic
    row("hf_", "", 30),                          // Hugging Face
    row("shpat_", "", 32),                       // Shopify
    row("glsa_", "_", 32),                       // Grafana
    row("NRAK-", "", 27),                        // New Relic
    row("tskey-", "-", 20),                      // Tailscale
    row("AGE-SECRET-KEY-1", "", 50),             // age
    row("eyJ", "-_.", 30),                       // JSON Web Token
    row("hooks.slack.com/services/", "/", 20),   // Slack, webhook
    row("discord.com/api/webhooks/", "-_/", 30), // Discord, webhook
];

/// No key above is shorter.
const SHORTEST_KEY: usize = 20;

/// For the first and the second byte of a key: by that byte, a bit for each row that has it there.
static ROWS_BY_BYTE: [[u64; 256]; 2] = {
    let (mut rows, mut row) = ([[0; 256]; 2], 0);
    while row < PREFIXED.len() {
        let prefix = PREFIXED[row].prefix.as_bytes();
        assert!(prefix.len() + PREFIXED[row].len >= SHORTEST_KEY);
        rows[0][prefix[0] as usize] |= 1 << row;
        rows[1][prefix[1] as usize] |= 1 << row;
        row += 1;
    }
    rows
};

/// Visits the prefixed keys in `word`. One starts where the word does or after one of its signs.
#[inline]
pub(super) fn each_key(word: &str, mut visit: impl FnMut(Range<usize>)) {
    let (bytes, mut start) = (word.as_bytes(), 0);
    while start + SHORTEST_KEY <= bytes.len() {
        let rows_by = |place: usize| ROWS_BY_BYTE[place][usize::from(bytes[start + place])];
        let mut rows = rows_by(0) & rows_by(1);
        let mut read = 0;
        while rows != 0 && read == 0 {
            let row = &PREFIXED[rows.trailing_zeros() as usize];
            rows &= rows - 1;
            let Some(rest) = word[start..].strip_prefix(row.prefix) else { continue };
            let body = row.body(rest);
            read = row.prefix.len() + body.len();
            if row.is_key(body) {
                let visible = if row.prefix.ends_with('/') { row.prefix.len() } else { 0 };
                visit(start + visible..start + read);
            }
        }
        start += read;
        let last_start = bytes.len() - SHORTEST_KEY;
        start += ALPHANUMERIC.run_in(bytes.get(start..last_start).unwrap_or_default()) + 1;
    }
}

impl Prefixed {
    fn body<'t>(&self, rest: &'t str) -> &'t str {
        let is_allowed =
            |byte: &u8| byte.is_ascii_alphanumeric() || self.signs.as_bytes().contains(byte);
        rest[..rest.bytes().take_while(is_allowed).count()].trim_end_matches('.')
    }

    fn is_key(&self, body: &str) -> bool {
        body.len() >= self.len
            && match self.prefix {
                // Any base64 of JSON starts so. A token has a payload and a signature after it.
                "eyJ" => body.split('.').count() >= 3,
                "AKIA" | "ASIA" => body.len() < 24 && !body.bytes().any(|b| b.is_ascii_lowercase()),
                _ => true,
            }
    }
}

/// A text near which a secret stands.
pub(super) struct Landmark {
    pub(super) text: &'static str,
    /// Where the secret is, given a text and where the landmark is in it. An empty range says how
    /// far the text was read in vain.
    pub(super) locate: fn(&str, Range<usize>) -> Range<usize>,
}

pub(super) const LANDMARKS: [Landmark; 9] = [
    Landmark { text: "chpasswd", locate: password_piped_to_chpasswd },
    Landmark { text: "://", locate: password_in_url },
    Landmark { text: "@tcp(", locate: password_in_mysql_address },
    Landmark { text: " -u", locate: password_of_user_flag },
    Landmark { text: " -p", locate: password_flag },
    Landmark { text: " -a", locate: password_of_redis },
    Landmark { text: "IDENTIFIED BY", locate: password_in_sql },
    Landmark { text: "-----BEGIN", locate: private_key },
    Landmark { text: "chpasswd", locate: passwords_in_cloud_config },
];

/// `scheme://user:PASSWORD@host`, or `scheme://KEY@host`.
fn password_in_url(text: &str, landmark: Range<usize>) -> Range<usize> {
    const LONGEST: usize = 512;
    const ENDS_URL: ByteSet = WHITESPACE.and(b"\"'`");
    let start = landmark.end;
    let rest = &text.as_bytes()[start..text.len().min(start + LONGEST)];
    let user = const { &ENDS_URL.and(b":@/?#[,") }.find_in(rest);
    match rest.get(user) {
        Some(b'@') if user >= 20 && appearance::is_random(&text[start..start + user]) => {
            return start..start + user;
        }
        Some(b':') => {}
        _ => return start..start,
    }
    let rest = &rest[user + 1..];
    let port = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    if port > 0 && rest.get(port).is_some_and(|byte| b"/?#,;".contains(byte)) {
        return start..start;
    }
    // People leave `/` and `@` in passwords unescaped, so the host starts at the last `@` before
    // a query or the next URL of a list.
    let (mut at, mut end) = (0, 0);
    loop {
        at += const { &ENDS_URL.and(b"@?,;") }.find_in(&rest[at..]);
        match rest.get(at) {
            Some(b'@') => end = at,
            Some(b'?' | b',' | b';') if end == 0 => {}
            _ => break,
        }
        at += 1;
    }
    unless_template(text, start + user + 1..start + user + 1 + end)
}

/// `user:PASSWORD@tcp(host)/database`.
fn password_in_mysql_address(text: &str, landmark: Range<usize>) -> Range<usize> {
    let before = text.as_bytes()[..landmark.start].iter().rev().take(128);
    let len = before.take_while(|byte| byte.is_ascii_graphic() && !b"\"'`".contains(byte)).count();
    let login = landmark.start - len..landmark.start;
    let skipped = text[login.clone()].find("://").map_or(0, |scheme| scheme + 3);
    password_of_login(text, login.start + skipped..login.end)
}

/// `curl -u user:PASSWORD`.
fn password_of_user_flag(text: &str, landmark: Range<usize>) -> Range<usize> {
    password_of_login(text, argument(text, landmark, &["curl"]))
}

/// `redis-cli -a PASSWORD`.
fn password_of_redis(text: &str, landmark: Range<usize>) -> Range<usize> {
    unless_template(text, argument(text, landmark, &["redis-cli", "valkey-cli"]))
}

/// `echo 'user:PASSWORD' | sudo chpasswd`.
fn password_piped_to_chpasswd(text: &str, landmark: Range<usize>) -> Range<usize> {
    const FARTHEST: usize = 256;
    let from = text.floor_char_boundary(landmark.start.saturating_sub(FARTHEST));
    let line = text[from..landmark.start].rsplit('\n').next().unwrap_or_default();
    let echoed = line.rsplit_once('|').and_then(|(source, _)| {
        let start = source.rfind("echo ").filter(|&start| is_one_command(&source[start..]))?;
        Some(start..source.trim_end_matches([' ', '"', '\'', '\\']).len().max(start))
    });
    let line_start = landmark.start - line.len();
    echoed.map_or(landmark.end..landmark.end, |echoed| {
        password_of_login(text, line_start + echoed.start..line_start + echoed.end)
    })
}

/// Whether `text` may be a single command. Within quotes, a `;` may be part of the password.
fn is_one_command(text: &str) -> bool {
    let unquoted = text.split(['"', '\'']).next().unwrap_or(text);
    !unquoted.contains("; ") && !unquoted.contains(" && ")
}

/// The lines `user:PASSWORD` of cloud-init's `chpasswd.list`, from the first password on.
fn passwords_in_cloud_config(text: &str, landmark: Range<usize>) -> Range<usize> {
    let near = &text[landmark.end..text.floor_char_boundary(landmark.end + 64)];
    let list = near.find("list:").filter(|_| near.starts_with(':'));
    let Some(start) = list.and_then(|list| Some(landmark.end + list + near[list..].find('\n')?))
    else {
        return landmark.end..landmark.end;
    };
    let is_login = |line: &&str| {
        line.trim_end().split_once(':').is_some_and(|(_, it)| it.starts_with(|c| c != ' '))
    };
    let lines = text[start + 1..].split_inclusive('\n').take_while(is_login);
    let logins = &text[start..=start + lines.map(str::len).sum::<usize>()];
    password_of_login(text, start..start + logins.trim_end().len())
}

/// What follows the first colon of `login`.
fn password_of_login(text: &str, login: Range<usize>) -> Range<usize> {
    match text[login.clone()].find(':') {
        Some(colon) => unless_template(text, login.start + colon + 1..login.end),
        None => login.end..login.end,
    }
}

/// `mysql -pPASSWORD` and `docker login -p PASSWORD`.
fn password_flag(text: &str, landmark: Range<usize>) -> Range<usize> {
    // After a space, MySQL takes the name of a database.
    let is_apart = text[landmark.end..].starts_with(' ');
    let programs: &[_] =
        if is_apart { &["sshpass", " login"] } else { &["sshpass", "mysql", "mariadb"] };
    unless_template(text, argument(text, landmark, programs))
}

/// `CREATE USER app IDENTIFIED BY 'PASSWORD'`.
fn password_in_sql(text: &str, landmark: Range<usize>) -> Range<usize> {
    unless_template(text, argument(text, landmark, &["USER", "GRANT"]))
}

/// What follows the `flag`, less its quotes, if one of `programs` comes before it in its command.
fn argument(text: &str, flag: Range<usize>, programs: &[&str]) -> Range<usize> {
    const FARTHEST: usize = 128;
    let before = &text[text.floor_char_boundary(flag.start.saturating_sub(FARTHEST))..flag.start];
    let command = before.rsplit(['\n', ';', '|', '&']).next().unwrap_or(before);
    if !programs.iter().any(|program| command.contains(program)) {
        return flag.end..flag.end;
    }
    let is_around = |byte: &u8| byte.is_ascii_whitespace() || b"\"'\\".contains(byte);
    let start = flag.end + text[flag.end..].bytes().take(3).take_while(is_around).count();
    start..start + text[start..].bytes().take_while(|byte| !is_around(byte)).count()
}

fn unless_template(text: &str, password: Range<usize>) -> Range<usize> {
    let value = &text[password.clone()];
    let is_template =
        value.starts_with(['$', '{', '%', '<', '*']) && appearance::is_reference(value);
    if is_template { password.end..password.end } else { password }
}

/// A PEM or PGP private key, with its first and last lines. One that is cut short ends with the text.
fn private_key(text: &str, landmark: Range<usize>) -> Range<usize> {
    const DASHES: &str = "-----";
    let nothing = landmark.end..landmark.end;
    let rest = &text[landmark.end..];
    let label = &rest[..rest.bytes().take_while(|b| *b != b'-' && b.is_ascii()).take(40).count()];
    let Some(body) = rest[label.len()..].strip_prefix(DASHES) else { return nothing };
    if !label.contains("PRIVATE KEY") && !label.contains("Static key") {
        return nothing;
    }
    let Some((inside, last_line)) = body.split_once("-----END") else {
        // Alone, the first line is more likely a pattern that looks for keys.
        let has_body = appearance::is_random(&body[..body.floor_char_boundary(200)]);
        return if has_body { landmark.start..text.len() } else { text.len()..text.len() };
    };
    let closing = last_line.strip_prefix(label).and_then(|rest| rest.strip_prefix(DASHES));
    let end = text.len() - closing.unwrap_or(last_line).len();
    if inside.len() < 16 { end..end } else { landmark.start..end }
}
