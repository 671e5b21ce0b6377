# From the repository's top: docker build -f docker/Dockerfile -t pixstat .
FROM debian:12-slim AS build
WORKDIR /src
COPY . .
RUN ./run build

# tests/docker.sh replays this stage, and wants each instruction on one line.
FROM debian:12-slim
COPY tools/packages.sh /tmp/
RUN bash -c 'source /tmp/packages.sh && install_packages "${runtime_packages[@]}"' && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 8470 --user-group --shell /usr/sbin/nologin pixstat && install -d -o pixstat /state && mkdir /data
COPY docker/health.sh /opt/pixstat/
COPY --from=build /src/build/pixstat /src/build/pixstat-opencv /src/build/pixstat-dicom /src/build/pixstat-hdf5 /src/build/pixstat-heic /src/build/pixstat-jxl /src/build/pixstat-avif /src/build/pixstat-video /opt/pixstat/
USER 8470:8470
VOLUME /state
EXPOSE 8470
HEALTHCHECK --interval=15s --timeout=5s CMD ["/opt/pixstat/health.sh", "8470"]
ENTRYPOINT ["/opt/pixstat/pixstat"]
CMD ["serve", "--root", "/data", "--state", "/state", "--listen", "0.0.0.0:8470"]
