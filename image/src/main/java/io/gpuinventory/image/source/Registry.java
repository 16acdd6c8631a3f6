package io.gpuinventory.image.source;

import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.image.layer.Digest;
import io.gpuinventory.image.limit.BulkInputStream;
import io.gpuinventory.image.limit.ImageFailure;
import io.gpuinventory.image.limit.ScanBudget;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Pulls from one repository. A download that breaks goes on where it was, and its reader verifies the whole. */
final class Registry implements BlobStore {
    /** A token may run out between its issue and its use. More tries would only repeat a wrong password. */
    private static final int MOST_LOGINS = 3;

    private static final int RANGE_NOT_SATISFIABLE = 416;

    private final Reference image;
    private final PullSettings settings;
    private final ScanBudget budget;
    private final RegistryHttp http;
    private final Authorizations authorizations;

    Registry(Reference image, PullSettings settings, ScanBudget budget) {
        this.image = image;
        this.settings = settings;
        this.budget = budget;
        http = new RegistryHttp(image, settings, budget);
        authorizations = new Authorizations(image, settings, http);
    }

    /** The manifest or the index that the reference names. */
    InputStream top() {
        return new Download(topPath());
    }

    /** What the reference resolves to. It asks with HEAD first, which Docker Hub does not count as a pull. */
    String resolve() {
        return announcedDigest()
                .orElseGet(
                        () -> Digest.of(SmallJson.bytes(this::top, "manifest")).toString());
    }

    private Optional<String> announcedDigest() {
        try {
            return Optional.ofNullable(send("HEAD", topPath(), 0).connection().getHeaderField("Docker-Content-Digest"))
                    .filter(digest -> digest.startsWith("sha256:"));
        } catch (Retries.TransientFailure | ImageFailure e) {
            // The answer to a HEAD has no body. The GET that follows says what is wrong, and is retried.
            return Optional.empty();
        }
    }

    private String topPath() {
        return "manifests/" + requireNonNullElse(image.digest(), String.valueOf(image.tag()));
    }

    @Override
    public InputStream manifest(Digest digest) {
        return new Download("manifests/" + digest);
    }

    @Override
    public InputStream blob(Digest digest) {
        return new Download("blobs/" + digest);
    }

    private RegistryHttp.RegistryReply send(String method, String path, long from) throws Retries.TransientFailure {
        int logins = 0;
        while (true) {
            RegistryHttp.RegistryReply answer =
                    http.request(method, http.base.resolve(path), authorizations::headerFor, from, null);
            int code = answer.code();
            if (code == HttpURLConnection.HTTP_OK || (code == HttpURLConnection.HTTP_PARTIAL && from > 0)) {
                return answer;
            }
            // A download that was cut after its last byte has no range left to ask for.
            if (code == RANGE_NOT_SATISFIABLE && from > 0) {
                answer.connection().disconnect();
                return send(method, path, 0);
            }
            String sent = answer.authorization();
            if (sent != null && Set.of(400, 401, 403).contains(code) && logins < MOST_LOGINS) {
                // Registries refuse a token that has run out in many ways. All give their usual challenge to a request
                // without one.
                answer.connection().disconnect();
                authorizations.forget(sent);
            } else if (code == HttpURLConnection.HTTP_UNAUTHORIZED && logins++ < MOST_LOGINS) {
                authorizations.answer(answer);
                answer.connection().disconnect();
            } else {
                throw failure(answer);
            }
        }
    }

    private ImageFailure failure(RegistryHttp.RegistryReply answer) {
        String words = answer.words();
        return switch (answer.code()) {
            case 401, 403 ->
                http.refused(
                        "refuses " + image.repository() + " with " + answer.code() + words + authorizations.advice());
            case 404 ->
                new ImageFailure(
                        ImageFailure.FailureReason.NOT_FOUND,
                        "the registry " + image.registry() + " does not have " + image + ", or a part of it" + words);
            default ->
                new ImageFailure(
                        answer.code() / 100 == 4 && answer.code() != HttpURLConnection.HTTP_PROXY_AUTH
                                ? ImageFailure.FailureReason.REFUSED
                                : ImageFailure.FailureReason.UNREACHABLE,
                        (answer.code() == HttpURLConnection.HTTP_PROXY_AUTH ? "the proxy for " : "the registry ")
                                + image.registry() + " answered " + answer.code() + words);
        };
    }

    private final class Download extends BulkInputStream {
        private final String path;
        private final Retries retries = new Retries(settings.firstRetry(), budget);
        private @Nullable InputStream body;
        private long position;

        /** Where the current answer ends; negative if it does not say. */
        private long end;

        Download(String path) {
            this.path = path;
        }

        @Override
        public int read(byte[] buffer, int offset, int length) {
            while (true) {
                budget.expanded(0);
                try {
                    body = body == null ? resume() : body;
                    int count = body.read(buffer, offset, length);
                    if (count < 0 && position < end) {
                        throw new EOFException("the connection was closed after " + position + " of " + end + " bytes");
                    }
                    position += Math.max(0, count);
                    retries.progressed();
                    return count;
                } catch (IOException e) {
                    close();
                    retries.after(new Retries.TransientFailure(http.unreachable(http.base, e), Duration.ZERO));
                } catch (Retries.TransientFailure e) {
                    retries.after(e);
                }
            }
        }

        @Override
        public void close() {
            InputStream broken = body;
            body = null;
            try {
                if (broken != null) {
                    broken.close();
                }
            } catch (IOException e) {
                // A connection that has broken has nothing more to say.
            }
        }

        /** A server may pass over the range, and send it all again. */
        private InputStream resume() throws IOException, Retries.TransientFailure {
            RegistryHttp.RegistryReply answer = send("GET", path, position);
            long start = answer.code() == HttpURLConnection.HTTP_PARTIAL ? position : 0;
            long length = answer.connection().getContentLengthLong();
            end = length < 0 ? -1 : start + length;
            InputStream opened = answer.connection().getInputStream();
            body = opened;
            opened.skipNBytes(position - start);
            return opened;
        }
    }
}
