package org.kubeflow.profiles.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoredJsonTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            [     | ] | 50     | false
            [     | ] | 100000 | true
            {"a": | } | 50     | false
            {"a": | } | 100000 | true
            """)
    void anyDepthIsReadAndCanBeWrittenAgain(String open, String close, int depth, boolean cut) {
        JsonNode tree = Json.parse("{\"name\":\"x\",\"deep\":" + open.repeat(depth) + "1" + close.repeat(depth) + "}");

        assertThat(StoredJson.isCut(tree)).isEqualTo(cut);
        assertThat(Json.parse(Json.bytes(tree)).path("name").asText()).isEqualTo("x");
    }

    @Test
    void aKeyOfAnyLengthIsRead() {
        String key = "k".repeat(1_500_000);

        assertThat(Json.parse("{\"" + key + "\":1}").has(key)).isTrue();
    }
}
