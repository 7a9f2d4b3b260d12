package org.kubeflow.profiles.api;

import java.util.List;
import org.jspecify.annotations.Nullable;
import io.quarkus.runtime.annotations.RegisterForReflection;

@RegisterForReflection
public record ProfileSpec(
        @Nullable Subject owner,
        @Nullable QuotaSpec resourceQuotaSpec,
        List<Plugin> plugins,
        String className,
        List<Contributor> contributors,
        @Nullable NamespaceSpec namespace,
        @Nullable LimitRangeSpec limitRangeSpec,
        List<ServiceAccountSpec> serviceAccounts,
        List<SccRequest> securityContextConstraints,
        @Nullable DeletionPolicy deletionPolicy,
        boolean suspend) {}
