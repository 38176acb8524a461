//! Who may call which route.

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;

use crate::failure::Failure;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Read,
    Admin,
    Worker,
}

/// The token of each role. They are kept as digests, because those compare in constant time.
#[derive(Clone, Copy)]
pub struct Tokens([(Role, blake3::Hash); 3]);

impl Tokens {
    pub fn new(tokens: [(Role, String); 3]) -> Self {
        Self(tokens.map(|(role, token)| (role, blake3::hash(token.as_bytes()))))
    }

    fn role_of(&self, request: &Request) -> Option<Role> {
        let header = request.headers().get("authorization")?;
        let digest = blake3::hash(header.as_bytes().strip_prefix(b"Bearer ")?);
        self.0.iter().find(|(_, known)| *known == digest).map(|&(role, _)| role)
    }
}

/// Passes on a request whose token has the `needed` role. An admin may also read.
pub async fn authorize(
    State((tokens, needed)): State<(Tokens, Role)>,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    match tokens.role_of(&request) {
        Some(role) if role == needed || (role, needed) == (Role::Admin, Role::Read) => {
            Ok(next.run(request).await)
        }
        Some(_) => Err(Failure::new(403, "forbidden", "this token's role may not do that")),
        None => Err(Failure::new(401, "unauthorized", "send a bearer token")),
    }
}
