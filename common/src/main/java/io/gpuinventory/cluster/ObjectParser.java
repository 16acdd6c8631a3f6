package io.gpuinventory.cluster;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import java.io.EOFException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Reads one object of a list or a watch. It notes the object's name as the tokens pass, so that an object which cannot
 * be read can still be named. What is too deep or too long is harmless in a field that is skipped, and elsewhere costs
 * that object alone.
 */
final class ObjectParser extends JsonParserDelegate {
    private static final int MAX_DEPTH = 1000;
    private static final int MAX_DIGITS = 1000;

    private final int objectDepth;
    private String name = "";
    private String namespace = "";
    private @Nullable String version;
    private @Nullable String flaw;
    private boolean skipping;

    /** @param parser at the object's start */
    ObjectParser(JsonParser parser) {
        super(parser);
        objectDepth = depth();
    }

    @Override
    public JsonToken nextToken() throws IOException {
        JsonToken token = delegate.nextToken();
        if (token == null) {
            throw new EOFException("the answer ends inside an object");
        }
        if (token == JsonToken.VALUE_STRING
                && depth() == objectDepth + 1
                && "metadata".equals(getParsingContext().getParent().getCurrentName())) {
            switch (String.valueOf(currentName())) {
                case "name" -> name = getText();
                case "namespace" -> namespace = getText();
                case "resourceVersion" -> version = getText();
                default -> {}
            }
        } else if (token.isStructStart() && depth() > MAX_DEPTH) {
            refuse("it is nested more than " + MAX_DEPTH + " levels deep");
        } else if (token.isNumeric() && getTextLength() > MAX_DIGITS) {
            refuse("it has a number of more than " + MAX_DIGITS + " digits");
        }
        return token;
    }

    @Override
    public JsonParser skipChildren() throws IOException {
        if (currentToken().isStructStart()) {
            skipOutOf(depth());
        }
        return this;
    }

    /** Moves to the object's end, from wherever the reading stopped. */
    void skipRest() throws IOException {
        skipOutOf(objectDepth);
    }

    /** The name, or namespace/name. */
    String key() {
        return namespace.isEmpty() ? name : namespace + "/" + name;
    }

    @Nullable
    String resourceVersion() {
        return version;
    }

    /** What was past the limits, if anything was. */
    @Nullable
    String flaw() {
        return flaw;
    }

    private void skipOutOf(int level) throws IOException {
        skipping = true;
        while (depth() >= level) {
            nextToken();
        }
        skipping = false;
    }

    private void refuse(String why) throws JsonParseException {
        flaw = why;
        if (!skipping) {
            throw new JsonParseException(this, why);
        }
    }

    private int depth() {
        return delegate.getParsingContext().getNestingDepth();
    }
}
