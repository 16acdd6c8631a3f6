package io.gpuinventory.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ListMeta;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.gpuinventory.api.PlainText;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one way in for lists and watch events. It has one object in memory at a time, skips the fields that are of no use,
 * and lets no object hide another.
 */
public final class ResourceReader {
    /** Skips nothing. */
    public static final ResourceReader WHOLE = new ResourceReader(Mappers.CLIENT);

    private static final Logger LOG = LoggerFactory.getLogger(ResourceReader.class);
    private static final JsonFactory EVENTS = Mappers.unlimited(false);
    private static final int PAGE = 500;
    private static final int MAX_FLAW = 200;

    /** A busy API server needs longer for a page than for a write, and a list that always times out never starts the operator. */
    private static final Duration FIRST_BYTE = Duration.ofSeconds(30);

    /**
     * One object, as far as it could be read.
     *
     * @param key its name, or namespace/name
     * @param resource null if it cannot be read
     * @param flaw why it, or a part that was skipped, cannot be read
     */
    record ParsedResource<T>(
            String key,
            @Nullable String version,
            @Nullable T resource,
            @Nullable String flaw) {
        static <T extends HasMetadata> ParsedResource<T> of(T resource) {
            return new ParsedResource<>(
                    Cache.metaNamespaceKeyFunc(resource), resource.getMetadata().getResourceVersion(), resource, null);
        }
    }

    /** @param type ADDED, MODIFIED, DELETED or BOOKMARK */
    record WatchEvent<T>(String type, ParsedResource<T> item) {}

    private final ObjectMapper json;

    private ResourceReader(ObjectMapper json) {
        this.json = json;
    }

    /** @param unread the fields to skip, by the class that has them */
    public static ResourceReader skipping(Map<Class<?>, Set<String>> unread) {
        var json = new ObjectMapper();
        // This sets the mapper up as the client does its own.
        var unused = new KubernetesSerialization(json, false);
        // The API server writes null for some empty lists, such as the requests of a claim that has none.
        json.configOverride(List.class).setSetterInfo(JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY));
        unread.forEach((type, fields) -> json.configOverride(type)
                .setIgnorals(
                        JsonIgnoreProperties.Value.forIgnoredProperties(fields).withIgnoreUnknown()));
        return new ResourceReader(json);
    }

    /** An object that cannot be read is named in the log, and passed over. */
    public <T extends HasMetadata> void forEach(KubernetesClient client, ResourceQuery<T> query, Consumer<T> action) {
        list(client, query, item -> {
            if (item.resource() == null) {
                LOG.warn(
                        "passing over the {} {}, which cannot be read: {}",
                        query.kind().getSimpleName(),
                        item.key(),
                        item.flaw());
            } else {
                action.accept(item.resource());
            }
        });
    }

    /** For a decision that must not overlook an object: it fails if one cannot be read. */
    public <T extends HasMetadata> List<T> all(KubernetesClient client, ResourceQuery<T> query) {
        List<T> found = new ArrayList<>();
        list(
                client,
                query,
                item -> found.add(Optional.ofNullable(item.resource())
                        .orElseThrow(() ->
                                new IllegalStateException("the " + query.kind().getSimpleName() + " " + item.key()
                                        + " cannot be read: " + item.flaw()))));
        return found;
    }

    /** Returns the version of the list, from which a watch can go on. */
    <T extends HasMetadata> String list(
            KubernetesClient client, ResourceQuery<T> query, Consumer<ParsedResource<T>> action) {
        var parameters = new HashMap<>(Map.of("limit", Integer.toString(PAGE)));
        try {
            while (true) {
                ListMeta page = page(client.getHttpClient(), query.uri(client, parameters), query.kind(), action);
                if (page.getContinue() == null || page.getContinue().isEmpty()) {
                    return page.getResourceVersion();
                }
                parameters.put("continue", page.getContinue());
            }
        } catch (IOException e) {
            throw new KubernetesClientException("cannot list " + HasMetadata.getPlural(query.kind()), e);
        }
    }

    /** @throws KubernetesClientException for an ERROR event, with which the API server ends a watch */
    <T> WatchEvent<T> event(String text, Class<T> kind) {
        try (JsonParser atType = fieldOf(text, "type");
                JsonParser atObject = fieldOf(text, "object")) {
            if (atType.getText().equals("ERROR")) {
                throw new KubernetesClientException(json.readValue(atObject, Status.class));
            }
            return new WatchEvent<>(atType.getText(), item(atObject, kind));
        } catch (IOException e) {
            throw new KubernetesClientException("cannot read a watch event", e);
        }
    }

    static String describe(Exception e) {
        return PlainText.line(
                e instanceof JsonProcessingException parsing ? parsing.getOriginalMessage() : e.toString(), MAX_FLAW);
    }

    private JsonParser fieldOf(String text, String field) throws IOException {
        JsonParser parser = EVENTS.createParser(text);
        parser.setCodec(json);
        parser.nextToken();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            parser.nextToken();
            if (name.equals(field)) {
                return parser;
            }
            parser.skipChildren();
        }
        throw new IOException("it has no " + field);
    }

    private <T> ListMeta page(HttpClient http, URI uri, Class<T> kind, Consumer<ParsedResource<T>> action)
            throws IOException {
        try (var body = new BodyStream()) {
            int code = body.open(
                    http,
                    http.newHttpRequestBuilder()
                            .uri(uri)
                            .timeout(FIRST_BYTE.toSeconds(), TimeUnit.SECONDS)
                            .build());
            if (code != HttpURLConnection.HTTP_OK) {
                throw refusal(code, new String(body.readNBytes(8192), UTF_8));
            }
            ListMeta metadata = null;
            // A tenant can store bytes that are not UTF-8. Given bytes, Jackson would end the whole list there.
            try (JsonParser parser = Mappers.unlimited(true).createParser(new InputStreamReader(body, UTF_8))) {
                parser.setCodec(json);
                parser.nextToken();
                for (String field = parser.nextFieldName(); field != null; field = parser.nextFieldName()) {
                    JsonToken value = parser.nextToken();
                    if (field.equals("metadata")) {
                        metadata = json.readValue(parser, ListMeta.class);
                    } else if (field.equals("items") && value == JsonToken.START_ARRAY) {
                        while (parser.nextToken() == JsonToken.START_OBJECT) {
                            action.accept(item(parser, kind));
                        }
                    } else {
                        parser.skipChildren();
                    }
                }
                // Read to the end, so that the connection can be used again.
                parser.nextToken();
            }
            if (metadata == null) {
                throw new IOException("the answer is no list");
            }
            return metadata;
        }
    }

    private <T> ParsedResource<T> item(JsonParser atStart, Class<T> kind) throws IOException {
        var parser = new ObjectParser(atStart);
        try {
            T resource = json.readValue(parser, kind);
            return new ParsedResource<>(parser.key(), parser.resourceVersion(), resource, parser.flaw());
        } catch (JsonProcessingException | RuntimeException e) {
            // A body that broke off must fail the whole list.
            if (e.getCause() instanceof IOException broken && !(broken instanceof JsonProcessingException)) {
                throw broken;
            }
            parser.skipRest();
            return new ParsedResource<>(parser.key(), parser.resourceVersion(), null, describe(e));
        }
    }

    /** A proxy may answer with something other than a Status. */
    private KubernetesClientException refusal(int code, String body) {
        String message;
        try {
            message = json.readTree(body).path("message").asText(body);
        } catch (JsonProcessingException e) {
            message = body;
        }
        return new KubernetesClientException(
                new StatusBuilder().withCode(code).withMessage(message).build());
    }
}
