# From the repository's top: docker build -f docker/Dockerfile -t pixstat .
FROM debian:12-slim AS build
# For Apache Arrow and HDF5 2, which Debian lacks.
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/
WORKDIR /src
COPY . .
RUN apt-get update && apt-get install -y ca-certificates && ./run build && cmake --build build --target manual
RUN cmake --install build --component program --strip --prefix /stage

# tests/docker.sh replays this stage, and wants each instruction on one line.
FROM debian:12-slim
COPY tools/packages.sh /tmp/
RUN bash -c 'source /tmp/packages.sh && install_packages "${runtime_packages[@]}"' && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 8470 --user-group --shell /usr/sbin/nologin pixstat && install -d -o pixstat /state && mkdir /data
COPY docker/health.sh /opt/pixstat/
COPY --from=build /stage/bin/ /stage/lib/pixstat/ /opt/pixstat/
USER 8470:8470
VOLUME /state
EXPOSE 8470
HEALTHCHECK --interval=15s --timeout=5s CMD ["/opt/pixstat/health.sh", "8470"]
ENTRYPOINT ["/opt/pixstat/pixstat"]
CMD ["serve", "--root", "/data", "--state", "/state", "--listen", "0.0.0.0:8470"]
