# make image makes the same image without Docker. A test keeps the two in step.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN make build VERSION=$VERSION \
 && install -D bin/sheetsync /image/sheetsync \
 && install -D -m 644 /etc/ssl/certs/ca-certificates.crt /image/etc/ssl/certs/ca-certificates.crt \
 && install -d -m 1777 /image/tmp \
 && install -d /image/var/lib /history

# The zone data is inside the binary.
FROM scratch
COPY --from=build /image /
COPY --from=build --chown=65532:65532 /history /var/lib/sheetsync
USER 65532:65532
ENV SHEETSYNC_CONFIG=/etc/sheetsync/config.yaml
ENV SHEETSYNC_HISTORY=/var/lib/sheetsync/history.db
VOLUME /var/lib/sheetsync
HEALTHCHECK CMD ["/sheetsync","--probe",":8080"]
ENTRYPOINT ["/sheetsync"]
CMD ["--listen",":8080"]
