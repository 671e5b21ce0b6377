# From the repository's top: docker build -f docker/Dockerfile -t pixstat .
FROM debian:12-slim AS build
WORKDIR /src
COPY . .
RUN ./run build

FROM debian:12-slim
COPY tools/packages.sh /tmp/
RUN bash -c 'source /tmp/packages.sh && install_packages "${runtime_packages[@]}"' && rm -rf /var/lib/apt/lists/*
COPY --from=build /src/build/pixstat /src/build/pixstat-opencv.so /opt/pixstat/
USER nobody
EXPOSE 8470
ENTRYPOINT ["/opt/pixstat/pixstat"]
CMD ["serve", "--root", "/data", "--listen", "0.0.0.0:8470"]
