package io.gpuinventory.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ListMeta;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.gpuinventory.api.PlainText;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lists all of a kind with one object in memory at a time, and passes over the fields that are of no use. */
public final class StreamedList {
    private static final Logger LOG = LoggerFactory.getLogger(StreamedList.class);
    private static final int PAGE = 500;

    /** A busy API server needs longer for a page than for a write, and a list that always times out never starts the operator. */
    private static final Duration FIRST_BYTE = Duration.ofSeconds(30);

    private final ObjectMapper json = new ObjectMapper();

    /** @param unread the fields to pass over, by the class that has them */
    public StreamedList(Map<Class<?>, Set<String>> unread) {
        // This sets the mapper up as the client does its own.
        var unused = new KubernetesSerialization(json, false);
        unread.forEach((type, fields) -> json.configOverride(type)
                .setIgnorals(
                        JsonIgnoreProperties.Value.forIgnoredProperties(fields).withIgnoreUnknown()));
    }

    /** Returns the version of the list, from which a watch can go on. */
    public <T extends HasMetadata> String forEach(KubernetesClient client, Class<T> kind, Consumer<T> action) {
        String version = HasMetadata.getApiVersion(kind);
        String url =
                client.getMasterUrl().toString().replaceFirst("/$", "") + (version.contains("/") ? "/apis/" : "/api/")
                        + version + "/" + HasMetadata.getPlural(kind) + "?limit=" + PAGE;
        try {
            ListMeta page = page(client, url, kind, action);
            while (page.getContinue() != null && !page.getContinue().isEmpty()) {
                page = page(client, url + "&continue=" + URLEncoder.encode(page.getContinue(), UTF_8), kind, action);
            }
            return page.getResourceVersion();
        } catch (IOException e) {
            throw new KubernetesClientException("cannot list " + HasMetadata.getPlural(kind), e);
        }
    }

    private <T> ListMeta page(KubernetesClient client, String url, Class<T> kind, Consumer<T> action)
            throws IOException {
        HttpClient http = client.getHttpClient();
        try (var body = new BodyStream()) {
            int code = body.open(
                    http,
                    http.newHttpRequestBuilder()
                            .uri(url)
                            .timeout(FIRST_BYTE.toSeconds(), TimeUnit.SECONDS)
                            .build());
            if (code != 200) {
                throw refusal(code, new String(body.readNBytes(8192), UTF_8));
            }
            ListMeta metadata = null;
            try (JsonParser parser = Mappers.forOneUse().createParser(body)) {
                parser.setCodec(json);
                parser.nextToken();
                for (String field = parser.nextFieldName(); field != null; field = parser.nextFieldName()) {
                    JsonToken value = parser.nextToken();
                    if (field.equals("metadata")) {
                        metadata = json.readValue(parser, ListMeta.class);
                    } else if (field.equals("items") && value == JsonToken.START_ARRAY) {
                        items(parser, kind, action);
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

    /** One object that does not fit its class must not hide the others. */
    private <T> void items(JsonParser parser, Class<T> kind, Consumer<T> action) throws IOException {
        JsonStreamContext list = parser.getParsingContext();
        while (parser.nextToken() == JsonToken.START_OBJECT) {
            try {
                action.accept(json.readValue(parser, kind));
            } catch (JsonMappingException e) {
                // A body that broke off must fail the whole list.
                if (e.getCause() instanceof IOException) {
                    throw e;
                }
                while (!list.equals(parser.getParsingContext())) {
                    if (parser.nextToken() == null) {
                        throw e;
                    }
                }
                LOG.warn(
                        "passing over a {} that cannot be read: {}",
                        kind.getSimpleName(),
                        PlainText.line(e.getOriginalMessage(), 200));
            }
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
