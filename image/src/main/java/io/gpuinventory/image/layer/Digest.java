package io.gpuinventory.image.layer;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.image.limit.ImageFailure;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** The digest of a blob, which is safe in a path or a URL. */
public record Digest(String algorithm, String hex) {
    private static final Pattern TEXT = Pattern.compile("sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128}");

    public static Digest parse(String text) {
        if (!TEXT.matcher(text).matches()) {
            throw ImageFailure.unreadable("'" + PlainText.line(text, 80) + "' is no sha256 or sha512 digest");
        }
        return new Digest(text.substring(0, 6), text.substring(7));
    }

    public static Digest of(byte[] bytes) {
        return new Digest("sha256", HexFormat.of().formatHex(hasher("sha256").digest(bytes)));
    }

    public byte[] verified(byte[] bytes, String what) {
        MessageDigest hasher = hasher();
        hasher.update(bytes);
        verify(hasher, what);
        return bytes;
    }

    MessageDigest hasher() {
        return hasher(algorithm);
    }

    void verify(MessageDigest hasher, String what) {
        if (!HexFormat.of().formatHex(hasher.digest()).equals(hex)) {
            throw ImageFailure.unreadable(
                    "the " + what + " does not have its digest " + this + ": it is damaged or cut off");
        }
    }

    @Override
    public String toString() {
        return algorithm + ":" + hex;
    }

    private static MessageDigest hasher(String algorithm) {
        try {
            return MessageDigest.getInstance(algorithm.replace("sha", "SHA-"));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java has " + algorithm, e);
        }
    }
}
