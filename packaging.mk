# What is installed: manifests, the OLM bundle and images. release.properties has the other variables.
VERSION := $(shell sed -n 's|^  <version>\(.*\)</version>|\1|p' pom.xml)
include src/main/kubernetes/olm/release.properties
CONTAINER_TOOL ?= docker
BUNDLE_DIR ?= bundle

release_variables := VERSION IMAGE BUNDLE_IMAGE OVERLAY CHANNELS REPLACES CREATED_AT PROJECT_URL MAINTAINER_EMAIL

.PHONY: manifests bundle image image-jvm bundle-image

manifests: tools ## Generate the CRDs and the RBAC of every overlay and component
	@$(call tool,packaging.Manifests)

bundle: manifests ## Generate the OLM bundle and catalog: VERSION, IMAGE, CHANNELS, OVERLAY
	@$(call tool,packaging.Bundle,'$(BUNDLE_DIR)' $(foreach name,$(release_variables),'$(name)=$($(name))'))

image: native ## Build the image of the native binary, which has to be a Linux one: IMAGE
	$(CONTAINER_TOOL) build -f src/main/docker/Dockerfile -t '$(IMAGE)' .

image-jvm: build ## Build the image for the JVM, tagged IMAGE-jvm
	$(CONTAINER_TOOL) build -f src/main/docker/Dockerfile.jvm -t '$(IMAGE)-jvm' .

bundle-image: bundle ## Build the image of the OLM bundle: BUNDLE_IMAGE
	$(CONTAINER_TOOL) build -t '$(BUNDLE_IMAGE)' '$(BUNDLE_DIR)'
