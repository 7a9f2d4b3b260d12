# What is installed: manifests, the OLM bundle and images. release.properties has the other variables.
VERSION := $(shell sed -n 's|^  <version>\(.*\)</version>|\1|p' pom.xml)
include src/main/kubernetes/olm/release.properties
CONTAINER_TOOL ?= $(or $(firstword $(foreach tool,docker podman buildah,$(shell command -v $(tool)))),docker)
BUNDLE_DIR ?= bundle

release_variables := VERSION IMAGE BUNDLE_IMAGE OVERLAY CHANNELS REPLACES CREATED_AT PROJECT_URL MAINTAINER_EMAIL

.PHONY: manifests bundle image image-jvm bundle-image

manifests: tools ## Generate the CRDs, the RBAC of every overlay and component, and the chart's files
	@$(call tool,packaging.Manifests)
	@$(call tool,packaging.Chart)

bundle: manifests ## Generate the OLM bundle and catalog: VERSION, IMAGE, CHANNELS, OVERLAY
	@$(call tool,packaging.Bundle,'$(BUNDLE_DIR)' $(foreach name,$(release_variables),'$(name)=$($(name))'))

image: native ## Build the image of the native binary, on Linux: IMAGE, CONTAINER_TOOL
	src/main/docker/collect-files $(native_program) target/image
	$(CONTAINER_TOOL) build -f src/main/docker/Dockerfile -t '$(IMAGE)' --build-arg 'VERSION=$(VERSION)' \
		--build-arg 'SOURCE=$(PROJECT_URL)' --build-arg "REVISION=$$(git rev-parse HEAD 2>/dev/null)" .

image-jvm: build ## Build the image for the JVM, tagged IMAGE-jvm
	$(CONTAINER_TOOL) build -f src/main/docker/Dockerfile.jvm -t '$(IMAGE)-jvm' .

bundle-image: bundle ## Build the image of the OLM bundle: BUNDLE_IMAGE
	$(CONTAINER_TOOL) build -t '$(BUNDLE_IMAGE)' '$(BUNDLE_DIR)'
