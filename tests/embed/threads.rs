//! One sanitizer and one policy set serve any number of threads.

use plan_sanitize::Attachments;

use super::*;

#[test]
fn many_threads_give_the_answers_of_one() {
    let (sanitizer, policies) = (sanitizer(support::KEY), inquisitive_policies());
    let plans: Vec<_> = support::corpus::plans().iter().map(|plan| plan.bytes()).collect();
    let answer = |plan: &Vec<u8>| {
        let input = sanitizer.sanitize(plan, &Attachments::default()).unwrap();
        (input.as_bytes().to_vec(), policies.evaluate(&input))
    };
    let expected: Vec<_> = plans.iter().map(answer).collect();
    assert!(
        expected.iter().map(|(_, evaluation)| evaluation.findings().len()).sum::<usize>() > 100
    );

    std::thread::scope(|scope| {
        for seed in 0..16 {
            let mut cases: Vec<_> = plans.iter().zip(&expected).collect();
            fastrand::Rng::with_seed(seed).shuffle(&mut cases);
            scope.spawn(move || {
                cases.iter().for_each(|&(plan, expected)| assert!(answer(plan) == *expected))
            });
        }
    });
}
