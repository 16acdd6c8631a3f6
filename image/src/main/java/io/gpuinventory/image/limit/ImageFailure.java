package io.gpuinventory.image.limit;

import io.gpuinventory.api.PlainText;

/** A scan that has no answer. It is unchecked, so that no reader of one file takes it for a fault of that file. */
public final class ImageFailure extends RuntimeException {
    /** Their names are the reasons of a profile's Ready condition. */
    public enum FailureReason {
        UNREACHABLE("RegistryUnreachable"),
        REFUSED("RegistryRefused"),
        NOT_FOUND("ImageNotFound"),
        UNREADABLE("ImageUnreadable"),
        TOO_LARGE("ImageTooLarge");

        private final String id;

        FailureReason(String id) {
            this.id = id;
        }

        public String id() {
            return id;
        }
    }

    private final FailureReason kind;

    public ImageFailure(FailureReason kind, String message) {
        super(PlainText.line(message, 500));
        this.kind = kind;
    }

    public static ImageFailure unreadable(String message) {
        return new ImageFailure(FailureReason.UNREADABLE, message);
    }

    public static ImageFailure beyond(long limit, String what) {
        return new ImageFailure(
                FailureReason.TOO_LARGE, "the image has more than " + limit + " " + what + ", which is the limit");
    }

    public FailureReason kind() {
        return kind;
    }
}
