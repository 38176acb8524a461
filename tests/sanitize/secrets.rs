//! What becomes of the secrets planted in the real plans.

use crate::support::corpus;

#[test]
fn every_planted_secret_is_found_in_its_raw_plan() {
    let mut planted = 0;
    for plan in corpus::plans() {
        let text = String::from_utf8(plan.bytes()).unwrap();
        assert_eq!(plan.secrets_in(&text).len(), plan.secrets.len(), "{}", plan.name);
        planted += plan.secrets.len();
    }
    assert_eq!(planted, 181);
}
