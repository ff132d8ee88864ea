package io.vela.sql.message;

import io.vela.broker.refusal.Refusal;
import io.vela.log.entry.Position;
import java.util.Comparator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A message's place in its partition.
 *
 * @param batchIndex -1 outside a batch
 */
public record MessageId(Position entry, int batchIndex) implements Comparable<MessageId> {
    private static final Pattern FORM = Pattern.compile("(\\d{1,18}):(\\d{1,18})(?::-?\\d{1,9}(?::(-1|\\d{1,9}))?)?");
    private static final Comparator<MessageId> ORDER =
            Comparator.comparing(MessageId::entry).thenComparingInt(MessageId::batchIndex);

    /** Reads what the Java client prints. The partition in that is let by. */
    public static MessageId parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            throw Refusal.Kind.BAD_REQUEST.because(
                    "A message id has the form LEDGER:ENTRY, or LEDGER:ENTRY:PARTITION:BATCH_INDEX");
        }
        return new MessageId(
                new Position(Long.parseLong(parts.group(1)), Long.parseLong(parts.group(2))),
                parts.group(3) == null ? -1 : Integer.parseInt(parts.group(3)));
    }

    @Override
    public int compareTo(MessageId other) {
        return ORDER.compare(this, other);
    }
}
