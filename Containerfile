# `judge` with compilers for the main languages, for grading strangers' code on macOS or Windows.
#
#   docker build -t judge -f Containerfile .
#   docker run --rm --network none -v "$PWD:/class" judge grade download.zip -p problem --out graded

FROM rust:1-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        default-jdk-headless g++ gcc junit4 junit5 libc6-dev make nodejs python3 python3-pytest \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /source/target/release/judge /usr/local/bin/judge
ENV LANG=C.UTF-8
WORKDIR /class
ENTRYPOINT ["judge"]
