package io.vela.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.vela.broker.policy.JsonValue;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class OpenApiTest {
    private final JsonValue paths =
            Json.read(Json.write(OpenApi.of(Routes.all(), "1"))).field("paths");

    @Test
    void listsEveryRouteOnceWithItsCallersAndThePartsOfItsPath() {
        List<Routes.Route> routes = Routes.all().stream()
                .filter(route -> route.lane() != Routes.Lane.PAGES)
                .toList();
        for (Routes.Route route : routes) {
            String path = Arrays.stream(route.path().split("/", -1))
                    .map(part -> part.startsWith(":") ? "{" + part.substring(1) + "}" : part)
                    .collect(Collectors.joining("/"));
            JsonValue operation = paths.field(path).field(route.method().toLowerCase(Locale.ROOT));
            assertThat(operation.field("x-access").raw())
                    .as(path)
                    .isEqualTo(route.access().name());
            assertThat(String.valueOf(operation.field("parameters").raw()).split("in=path", -1))
                    .hasSameSizeAs(route.path().split(":", -1));
        }
        assertThat(paths.fields().values().stream()
                        .mapToInt(path -> path.fields().size())
                        .sum())
                .isEqualTo(routes.size());
        assertThat(paths.fields().keySet())
                .map(path -> path.replaceAll("\\{\\w+}", "{}"))
                .doesNotHaveDuplicates();
    }

    @Test
    void givesAPolicysBodyFromItsFields() {
        JsonValue schema = paths.field("/admin/v2/namespaces/{tenant}/{namespace}/retention")
                .field("post")
                .field("requestBody")
                .field("content")
                .field("application/json")
                .field("schema");

        assertThat(schema.field("required").texts()).containsExactly("retentionTimeInMinutes", "retentionSizeInMB");
        assertThat(schema.field("properties").field("retentionSizeInMB").textMap())
                .containsEntry("type", "integer")
                .containsEntry("description", "In megabytes.");
    }
}
