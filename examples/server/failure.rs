//! The answer to a request that was not met.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use plan_sanitize::run::Refusal;
use serde_json::{Value, json};

/// An HTTP status and its body.
pub struct Failure(u16, Value);

impl Failure {
    pub fn new(status: u16, code: &str, message: &str) -> Self {
        Self(status, json!({"code": code, "message": message}))
    }
}

impl<E: Into<Refusal>> From<E> for Failure {
    fn from(error: E) -> Self {
        let refusal = error.into();
        if let Refusal::Storage(cause) = &refusal {
            eprintln!("{refusal}: {cause}");
        }
        Self(refusal.http_status(), refusal.to_json())
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.0).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        (status, Json(self.1)).into_response()
    }
}
