# Tests every change. A tag such as v0.1.0 also publishes the images and the chart, to the registry that the repository
# variable REGISTRY names, and attaches the archive and the native binary to a release. For GitHub's own registry the
# workflow's token does; for another set REGISTRY_USER and REGISTRY_TOKEN.
name: ci
on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v4
      # This is for native-image alone: Maven runs on the JDK that comes next.
      - uses: graalvm/setup-graalvm@v1
        with: {distribution: graalvm-community, java-version: 25}
      - uses: actions/setup-java@v4
        with: {distribution: temurin, java-version: 17, cache: maven}
      - uses: mamba-org/setup-micromamba@v2
        with: {micromamba-binary-path: /home/runner/.local/bin/micromamba}
      - uses: helm/kind-action@v1
        with: {cluster_name: test}
      - name: Load the images into kind
        run: |
          mvn --batch-mode --quiet -Dquick -Dnative package
          docker build -f deploy/Dockerfile -t gpu-inventory:test .
          docker build -f deploy/Dockerfile.native -t gpu-inventory:test-native .
          kind load docker-image --name test gpu-inventory:test gpu-inventory:test-native
          kind get kubeconfig --name test >"$RUNNER_TEMP/kubeconfig"
          mvn --batch-mode --quiet clean
      - run: .ci/run
        env:
          E2E_KUBECONFIG: ${{ runner.temp }}/kubeconfig
          E2E_IMAGE: gpu-inventory:test
          E2E_NATIVE_IMAGE: gpu-inventory:test-native
          E2E_NODE_EXEC: docker exec -i test-control-plane
      # An artifact keeps neither modes nor links, so it holds a tar file.
      - run: tar -C cli/target --transform 's/^native/gpu-inventory/' -czf gpu-inventory-linux-amd64.tar.gz native
      - uses: actions/upload-artifact@v4
        with: {name: native, path: gpu-inventory-linux-amd64.tar.gz}

  publish:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      REGISTRY: ${{ vars.REGISTRY }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: {distribution: temurin, java-version: 17, cache: maven}
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ${{ vars.REGISTRY }}
          username: ${{ secrets.REGISTRY_USER || github.actor }}
          password: ${{ secrets.REGISTRY_TOKEN || github.token }}
      - uses: actions/download-artifact@v4
        with: {name: native}
      - name: Publish the images, the chart and the archives
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          version=${GITHUB_REF_NAME#v}
          owner=${REGISTRY:?set the repository variable REGISTRY}/${GITHUB_REPOSITORY_OWNER,,}
          chart=deploy/helm/gpu-inventory
          mvn --batch-mode --quiet -Dquick package
          # The tag must be the version that the build and the chart say they are.
          test "$(./gpu-inventory --version)" = "gpu-inventory $version"
          grep -qx "appVersion: $version" $chart/Chart.yaml
          docker buildx build -f deploy/Dockerfile --platform linux/amd64,linux/arm64 -t "$owner/gpu-inventory:$version" --push .
          mkdir cli/target/native
          tar -C cli/target/native --strip-components=1 -xzf gpu-inventory-linux-amd64.tar.gz
          docker buildx build -f deploy/Dockerfile.native -t "$owner/gpu-inventory:$version-native" --push .
          sed -i "s|repository: gpu-inventory|repository: $owner/gpu-inventory|
            s|docsUrl: |&$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$GITHUB_REF_NAME/|" $chart/values.yaml
          helm package $chart --version "$version"
          helm push "gpu-inventory-$version.tgz" "oci://$owner/charts"
          gh release create "$GITHUB_REF_NAME" --generate-notes gpu-inventory-linux-amd64.tar.gz cli/target/gpu-inventory-*.tar.gz
