package org.kubeflow.profiles.desired;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.Json;

/** SHA-224 in base 62, which fits a label value. */
public final class ContentHash {
    private static final String DIGITS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    private static final List<String> RULE_FIELDS =
            List.of("apiGroups", "resources", "resourceNames", "nonResourceURLs", "verbs");

    private ContentHash() {}

    /** Of a role's rules, or of a binding's role and subjects. Order and server defaults do not count. */
    public static String ofRbac(JsonNode object) {
        Set<String> parts = new TreeSet<>();
        for (JsonNode rule : object.path("rules")) {
            ArrayNode fields = Json.array();
            RULE_FIELDS.forEach(field -> fields.add(Json.array(new TreeSet<>(Json.strings(rule.path(field))))));
            parts.add(fields.toString());
        }
        object.path("subjects").forEach(subject -> parts.add(identity(subject)));
        return of(identity(object.path("roleRef")) + String.join("", parts));
    }

    /** What tells one subject, or one role reference, from another. */
    public static String identity(JsonNode reference) {
        return Json.array(Stream.of("kind", "namespace", "name")
                        .map(field -> reference.path(field).asText())
                        .toList())
                .toString();
    }

    public static String of(String text) {
        byte[] number = digest(text);
        var digits = new StringBuilder();
        // Long division by 62; 38 digits hold 224 bits.
        for (int place = 0; place < 38; place++) {
            int remainder = 0;
            for (int i = 0; i < number.length; i++) {
                int value = remainder * 256 + (number[i] & 0xff);
                number[i] = (byte) (value / DIGITS.length());
                remainder = value % DIGITS.length();
            }
            digits.append(DIGITS.charAt(remainder));
        }
        return digits.reverse().toString();
    }

    /** Ten lower-case characters, for use in a name. */
    public static String brief(String text) {
        return HexFormat.of().formatHex(digest(text), 0, 5);
    }

    public static long asLong(String text) {
        return ByteBuffer.wrap(digest(text)).getLong();
    }

    private static byte[] digest(String text) {
        try {
            return MessageDigest.getInstance("SHA-224").digest(text.getBytes(StandardCharsets.UTF_8));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
