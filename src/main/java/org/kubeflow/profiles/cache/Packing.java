package org.kubeflow.profiles.cache;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;
import org.kubeflow.profiles.api.BuiltInNames;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.namespace.NamespaceRecord;
import org.kubeflow.profiles.plan.diff.LiveResource;

/**
 * Packs a {@link LiveResource} into one small array. As ordinary maps and strings, the objects of 10,000 Profiles would
 * take several times the memory.
 */
final class Packing {
    private static final int LITERAL = 255;
    private static final int UID = 254;
    private static final int LARGE_SIZE = 255;
    private static final Pattern CANONICAL_UID = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
    private static final List<String> COMMON = List.of(
            "",
            WellKnown.PROFILE,
            WellKnown.MANAGED_BY,
            WellKnown.OPERATOR,
            WellKnown.CONTENT_HASH,
            WellKnown.MANAGED_LABELS,
            WellKnown.MANAGED_ANNOTATIONS,
            WellKnown.MANAGED_FIELDS,
            WellKnown.CLASS,
            WellKnown.MADE_AS,
            WellKnown.PROFILE_UID,
            NamespaceRecord.ORIGIN,
            WellKnown.OWNER,
            NamespaceRecord.KINDS,
            "created",
            "kubernetes.io/metadata.name",
            "user",
            "role",
            "role,user",
            "admin",
            "ClusterRole",
            "User",
            "Group",
            "ServiceAccount",
            "edit",
            "view",
            "kubeflow-admin",
            "kubeflow-edit",
            "kubeflow-view",
            NamespaceRecord.NAME,
            NamespaceRecord.POLICY,
            NamespaceRecord.CREATED_BY,
            "Delete",
            "Retain",
            "roleRef",
            "subjects",
            "spec",
            BuiltInNames.EDITOR,
            BuiltInNames.VIEWER,
            BuiltInNames.OWNER_BINDING,
            BuiltInNames.OWNER_POLICY,
            BuiltInNames.QUOTA);

    private Packing() {}

    static byte[] pack(LiveResource object) {
        var bytes = new ByteArrayOutputStream(256);
        try (var out = new DataOutputStream(bytes)) {
            String home = home(object.namespace(), object.name());
            write(object.name(), "", out);
            LiveResource.Reference reference =
                    Objects.requireNonNullElse(object.reference(), new LiveResource.Reference("", "", false));
            for (String text : List.of(object.uid(), object.version(), reference.name(), reference.uid())) {
                write(text, home, out);
            }
            out.writeBoolean(reference.exact());
            out.writeBoolean(object.deleting());
            for (List<String> list : List.of(
                    flat(object.labels()),
                    flat(object.annotations()),
                    object.otherOwners(),
                    object.fields(),
                    object.grants())) {
                writeSize(list.size(), out);
                for (String text : list) {
                    write(text, home, out);
                }
            }
            out.writeLong(object.fingerprint());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    static LiveResource unpack(ResourceKind kind, String namespace, byte[] packed) {
        ByteBuffer in = ByteBuffer.wrap(packed);
        String name = read(in, "");
        String home = home(namespace, name);
        String uid = read(in, home);
        String version = read(in, home);
        var reference = new LiveResource.Reference(read(in, home), read(in, home), in.get() != 0);
        boolean deleting = in.get() != 0;
        Map<String, String> labels = readMap(in, home);
        Map<String, String> annotations = readMap(in, home);
        List<String> otherOwners = readList(in, home);
        List<String> fields = readList(in, home);
        List<String> grants = readList(in, home);

        return new LiveResource(
                kind,
                namespace,
                name,
                uid,
                version,
                deleting,
                labels,
                annotations,
                reference.uid().isEmpty() ? null : reference,
                otherOwners,
                fields,
                grants,
                in.getLong());
    }

    static String name(byte[] packed) {
        return read(ByteBuffer.wrap(packed), "");
    }

    /** The namespace that the object is, or is in. It is usually the Profile's name too, so it gets a code. */
    static String home(String namespace, String name) {
        return namespace.isEmpty() ? name : namespace;
    }

    private static List<String> flat(Map<String, String> map) {
        List<String> flat = new ArrayList<>();
        map.forEach((key, value) -> Collections.addAll(flat, key, value));
        return flat;
    }

    private static List<String> readList(ByteBuffer in, String home) {
        List<String> list = new ArrayList<>();
        for (int left = readSize(in); left > 0; left--) {
            list.add(read(in, home));
        }
        return list;
    }

    private static Map<String, String> readMap(ByteBuffer in, String home) {
        Map<String, String> map = new TreeMap<>();
        for (int left = readSize(in); left > 0; left -= 2) {
            map.put(read(in, home), read(in, home));
        }
        return map;
    }

    private static void write(String text, String home, DataOutputStream out) throws IOException {
        int code = text.equals(home) ? COMMON.size() : COMMON.indexOf(text);
        if (code >= 0) {
            out.write(code);
        } else if (CANONICAL_UID.matcher(text).matches()) {
            UUID uid = UUID.fromString(text);
            out.write(UID);
            out.writeLong(uid.getMostSignificantBits());
            out.writeLong(uid.getLeastSignificantBits());
        } else {
            byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
            out.write(LITERAL);
            writeSize(bytes.length, out);
            out.write(bytes);
        }
    }

    private static String read(ByteBuffer in, String home) {
        int code = Byte.toUnsignedInt(in.get());
        if (code == UID) {
            return new UUID(in.getLong(), in.getLong()).toString();
        }
        if (code != LITERAL) {
            return code == COMMON.size() ? home : COMMON.get(code);
        }
        byte[] bytes = new byte[readSize(in)];
        in.get(bytes);
        return new String(bytes, StandardCharsets.UTF_8);
    }

    private static void writeSize(int size, DataOutputStream out) throws IOException {
        out.write(Math.min(size, LARGE_SIZE));
        if (size >= LARGE_SIZE) {
            out.writeInt(size);
        }
    }

    private static int readSize(ByteBuffer in) {
        int size = Byte.toUnsignedInt(in.get());
        return size == LARGE_SIZE ? in.getInt() : size;
    }
}
