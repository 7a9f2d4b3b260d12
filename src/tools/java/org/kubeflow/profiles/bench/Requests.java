package org.kubeflow.profiles.bench;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.kubeflow.profiles.harness.AuditEvent;
import org.kubeflow.profiles.harness.AuditLog;

/**
 * The requests in an audit log.
 *
 * @param bySort by verb, resource and answer, without those for the operator's own Lease
 */
record Requests(Map<String, Long> bySort, int forOwnLease) {
    static Requests in(AuditLog audit) {
        // Other controllers' Leases are looked for in all namespaces.
        Map<Boolean, List<AuditEvent>> byOwnLease = audit.requests().stream()
                .collect(Collectors.partitioningBy(
                        request -> request.isLease() && !request.namespace().isEmpty()));
        return new Requests(
                byOwnLease.get(false).stream()
                        .collect(Collectors.groupingBy(Requests::sortOf, TreeMap::new, Collectors.counting())),
                byOwnLease.get(true).size());
    }

    long total() {
        return bySort.values().stream().mapToLong(Long::longValue).sum();
    }

    private static String sortOf(AuditEvent request) {
        String resource = request.resource().isEmpty() ? "discovery" : request.resource();
        return request.verb() + " " + resource + (request.subresource().isEmpty() ? "" : "/" + request.subresource())
                + " " + request.code();
    }
}
