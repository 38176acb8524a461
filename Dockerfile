FROM rust:1-slim AS build
WORKDIR /source
COPY . .
RUN .ci/release && .ci/install target/dist /unpacked

FROM scratch
COPY --from=build /unpacked/plan-sanitize /unpacked/LICENSE-* /
USER 65534:65534
WORKDIR /work
ENTRYPOINT ["/plan-sanitize"]
