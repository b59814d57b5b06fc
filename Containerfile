# An image of assay, with forge and what fetches and runs compilers. docs/guides/ci.md says how to use it.
ARG BASE=debian:12-slim

FROM $BASE AS build
WORKDIR /assay
COPY . .
RUN scripts/package \
    && scripts/npm-install bench/workloads/package.json build/forge \
    && install build/forge/node_modules/@foundry-rs/forge-*/bin/forge /usr/local/bin/

FROM $BASE
COPY --from=build /assay/build/package/*.deb /tmp/
COPY --from=build /usr/local/bin/forge /usr/local/bin/
# Anyone may write in the home, so that `--user` can name the owner of the project's files.
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        /tmp/*.deb ca-certificates git nodejs npm python3-venv \
    && rm -r /tmp/*.deb /var/lib/apt/lists/* \
    && useradd --uid 1000 assay \
    && install -d -o assay -m 1777 /home/assay /project
USER 1000
ENV HOME=/home/assay
WORKDIR /project
ENTRYPOINT ["assay"]
CMD ["--help"]
