package org.kubeflow.profiles.scc;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.SccRequest;

/** The SCC for one fixed UID: OpenShift's restricted-v2 but for that UID and a matching fsGroup. It sets every field, since the defaults are permissive. */
final class UidScc {

    private UidScc() {}

    static ObjectNode of(long uid) {
        // An SCC whose strategy cannot be built makes admission refuse every pod in the cluster.
        if (uid < 1 || uid > Integer.MAX_VALUE) {
            throw new IllegalArgumentException("Not a UID for an SCC: " + uid);
        }
        ObjectNode scc = Kinds.SCC.newObject("", SccRequest.GENERATED_PREFIX + uid);
        Stream.of(
                        "allowHostDirVolumePlugin",
                        "allowHostIPC",
                        "allowHostNetwork",
                        "allowHostPID",
                        "allowHostPorts",
                        "allowPrivilegeEscalation",
                        "allowPrivilegedContainer",
                        "defaultAllowPrivilegeEscalation",
                        "readOnlyRootFilesystem")
                .forEach(field -> scc.put(field, false));
        Stream.of(
                        "allowedFlexVolumes",
                        "allowedUnsafeSysctls",
                        "defaultAddCapabilities",
                        "forbiddenSysctls",
                        "groups",
                        "users")
                .forEach(scc::putArray);
        scc.putNull("priority");
        scc.put("userNamespaceLevel", "AllowHostLevel");
        scc.putArray("allowedCapabilities").add("NET_BIND_SERVICE");
        scc.putArray("requiredDropCapabilities").add("ALL");
        scc.putArray("seccompProfiles").add("runtime/default");
        scc.putObject("runAsUser").put("type", "MustRunAs").put("uid", uid);
        scc.putObject("fsGroup")
                .put("type", "MustRunAs")
                .putArray("ranges")
                .addObject()
                .put("min", uid)
                .put("max", uid);
        scc.putObject("seLinuxContext").put("type", "MustRunAs");
        scc.putObject("supplementalGroups").put("type", "RunAsAny");
        // Only the types that OpenShift 4.17 knows, whose admission does not bear another, such as "image".
        scc.set(
                "volumes",
                Json.array(List.of(
                        "configMap",
                        "csi",
                        "downwardAPI",
                        "emptyDir",
                        "ephemeral",
                        "persistentVolumeClaim",
                        "projected",
                        "secret")));
        return scc;
    }
}
