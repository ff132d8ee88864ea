# From the project's root: docker build --file deploy/Dockerfile --tag vela:0.1.0 .
FROM maven:3.9-eclipse-temurin-25 AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.m2 deploy/package /vela

FROM eclipse-temurin:25-jre
# For Python functions.
RUN apt-get update && apt-get install --yes --no-install-recommends python3-venv && rm -rf /var/lib/apt/lists/* \
  && python3 -m venv /opt/python && /opt/python/bin/pip install --no-cache-dir 'pulsar-client[avro]==3.13.0'
COPY --from=build /vela /vela
ENV PATH=/vela/bin:/opt/python/bin:$PATH
WORKDIR /vela
# The first run of each class path prepares this Java for quick starts, which a read-only file system could not keep.
RUN vela --version && vela --class-path >/dev/null && install -d -o 10000 -g 0 -m 775 data data/offload
USER 10000
# Broker or proxy, ZooKeeper, bookie, and functions worker.
EXPOSE 6650 8080 2181 3181 8000 6750
ENTRYPOINT ["vela"]
CMD ["standalone", "--set", "bindAddress=0.0.0.0"]
