# Build the jars first: mvn -Dquick package && docker build -f deploy/Dockerfile -t gpu-inventory:0.1.0 .
# In the unpacked archive, which has the jars, add --build-arg DIST=.
# The jars suit every processor, so the same file serves amd64 and arm64.
ARG JDK_IMAGE=eclipse-temurin:25-jdk
# NVIDIA's libraries need glibc.
ARG BASE_IMAGE=debian:stable-slim

FROM ${JDK_IMAGE} AS build
ARG DIST=cli/target/dist/gpu-inventory
COPY ${DIST} /dist
RUN jlink --output /opt/gpu-inventory/runtime --no-header-files --no-man-pages --strip-java-debug-attributes \
      --generate-cds-archive \
      --add-modules java.base,java.desktop,java.logging,java.naming,java.net.http,java.sql,jdk.httpserver,jdk.unsupported \
 && mkdir /opt/gpu-inventory/lib \
 && cp -R /dist/bin /dist/conf /dist/LICENSE /opt/gpu-inventory/ \
 && cp -R /dist/lib/*.jar /dist/lib/native /opt/gpu-inventory/lib/
# The cache shortens the labeller's start. It holds only for jars with these times, so they get one that every builder keeps.
RUN touch -d 2025-01-01T00:00:00Z /opt/gpu-inventory/lib/*.jar \
 && JAVA_HOME=/opt/gpu-inventory/runtime java -cp '/dist/lib/*:/dist/lib/demo/*' io.gpuinventory.demo.Rehearsal \
      /opt/gpu-inventory/bin/gpu-inventory /opt/gpu-inventory/lib/labeller.aot

FROM ${BASE_IMAGE}
LABEL org.opencontainers.image.title=gpu-inventory org.opencontainers.image.licenses=Apache-2.0
COPY --from=build /opt/gpu-inventory /opt/gpu-inventory
ENV JAVA_HOME=/opt/gpu-inventory/runtime PATH=/opt/gpu-inventory/bin:/usr/sbin:/usr/bin:/sbin:/bin
USER 65532:65532
ENTRYPOINT ["/opt/gpu-inventory/bin/gpu-inventory"]
