ARG GO_IMAGE=golang:1.26
FROM ${GO_IMAGE} AS build
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /out/firstcome ./cmd/firstcome && mkdir -m 1777 /out/tmp /out/data

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/ /
USER 65532:65532
ENV FIRSTCOME_LISTEN=:8080 FIRSTCOME_DATA_DIR=/data FIRSTCOME_REQUIRE_REDIS=true
EXPOSE 8080
HEALTHCHECK --interval=2s --timeout=3s --start-period=10s CMD ["/firstcome", "ready"]
ENTRYPOINT ["/firstcome"]
CMD ["serve"]
