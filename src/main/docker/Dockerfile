# The native binary and the few libraries that it links to. The binary must not need a newer glibc than this stage has.
FROM debian:13-slim AS files
COPY target/profile-operator-runner /image/profile-operator
COPY LICENSE /image/licenses/LICENSE
# /manager is the command in Kubeflow's Deployment.
RUN chmod 0755 /image/profile-operator \
    && ldd /image/profile-operator | grep -o '/[^ ]*' | xargs cp --dereference --parents --target-directory=/image \
    && ln -s profile-operator /image/manager \
    && mkdir -m 1777 /image/tmp

FROM scratch
COPY --from=files /image/ /
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["/profile-operator"]
