package org.kubeflow.profiles.harness;

import java.util.List;
import java.util.stream.Stream;

/** One scrape, in Prometheus's text format. */
public record Metrics(String text) {
    /** The sum of the matching series; 0 when there is none. */
    public double sum(String name, String... labels) {
        return series(name, labels).stream()
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
    }

    /** The lines of a metric that have all these labels, each given as name=value. */
    public List<String> series(String name, String... labels) {
        return text.lines()
                .filter(line -> line.startsWith(name + "{") || line.startsWith(name + " "))
                .filter(line -> Stream.of(labels)
                        .map(label -> label.replaceFirst("=", "=\"") + "\"")
                        .allMatch(label -> line.contains("{" + label) || line.contains("," + label)))
                .toList();
    }
}
