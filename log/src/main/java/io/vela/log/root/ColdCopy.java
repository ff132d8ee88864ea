package io.vela.log.root;

import io.vela.platform.format.DamagedDataException;
import io.vela.platform.format.FieldReader;
import io.vela.platform.format.FieldWriter;
import org.jspecify.annotations.Nullable;

/**
 * The segment that holds a ledger. Neighbouring ledgers may share one.
 *
 * @param footerBytes the size of the segment's footer, so that one read fetches it
 * @param lastDeliveryMs the latest delivery time that an entry of the segment asks for, or 0. Where it was not recorded, any is possible
 */
public record ColdCopy(
        ObjectName segment, long segmentBytes, int footerBytes, long offloadedAtMs, long lastDeliveryMs) {
    /** This copy for a ledger that may have had another, whose deletion lag goes on. */
    public ColdCopy inPlaceOf(@Nullable ColdCopy earlier) {
        return earlier == null
                ? this
                : new ColdCopy(segment, segmentBytes, footerBytes, earlier.offloadedAtMs, lastDeliveryMs);
    }

    public ColdCopy inBucket(String address) {
        return new ColdCopy(
                new ObjectName(address, segment.key()), segmentBytes, footerBytes, offloadedAtMs, lastDeliveryMs);
    }

    void writeTo(FieldWriter out) {
        out.group(fields -> {
            segment.writeTo(fields);
            fields.number(segmentBytes)
                    .number(footerBytes)
                    .number(offloadedAtMs)
                    .signed(lastDeliveryMs);
        });
    }

    static ColdCopy readFrom(FieldReader in) throws DamagedDataException {
        FieldReader fields = in.group();
        ColdCopy copy = new ColdCopy(
                ObjectName.readFrom(fields),
                fields.number(),
                fields.smallNumber(),
                fields.number(),
                fields.hasMore() ? fields.signed() : Long.MAX_VALUE);
        if (copy.footerBytes > copy.segmentBytes) {
            throw fields.damage("the segment " + copy.segment + " is smaller than its footer");
        }
        return copy;
    }
}
