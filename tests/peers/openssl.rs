//! Anyone who has the key can reproduce a token with OpenSSL.

use crate::support::{Scratch, pipe};

#[test]
#[ignore = "needs openssl"]
fn a_token_is_the_start_of_the_hmac_of_the_canonical_value() {
    let scratch = Scratch::new();
    let generated = scratch.run(&["keygen"]).ok();
    // HMAC treats a key that is longer than the hash's block differently.
    for key in [generated.text().trim(), &"a long key, ".repeat(20)[..239]] {
        scratch.write("key", key);
        for (written, canonical) in
            [(r#""\u00e9\n""#, r#""é\n""#), (r#"{"b": 1.50e2, "a": []}"#, r#"{"a":[],"b":150}"#)]
        {
            let hmac = pipe(
                scratch.program("openssl").args(["dgst", "-sha256", "-r", "-hmac", key]),
                canonical,
            )
            .ok();
            let token = scratch.pipe(&["token", "--key-file", "key"], written).ok();
            assert_eq!(token.text(), format!("sanitized:v1:{}\n", &hmac.text()[..32]));
        }
    }
}
