package io.vela.platform.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reads what {@link FieldWriter} wrote. No length is trusted further than the bytes that are there. */
public final class FieldReader {
    /** Reads one section, and says whether it knew the tag. */
    @FunctionalInterface
    public interface SectionHandler {
        boolean read(int tag, FieldReader fields) throws DamagedDataException;
    }

    /** Reads one item of a list. */
    @FunctionalInterface
    public interface ItemReader<T> {
        T read(FieldReader in) throws DamagedDataException;
    }

    private final ByteBuf in;
    private final String source;

    /** @param source what the bytes are, for errors */
    public FieldReader(ByteBuf in, String source) {
        this.in = in;
        this.source = source;
    }

    public boolean hasMore() {
        return in.isReadable();
    }

    public long number() throws DamagedDataException {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE && in.isReadable(); shift += 7) {
            byte next = in.readByte();
            value |= (long) (next & 0x7F) << shift;
            if (next >= 0) {
                return value;
            }
        }
        throw damage("a number has no end");
    }

    /** A number that is not negative. */
    public long naturalNumber() throws DamagedDataException {
        long value = number();
        if (value < 0) {
            throw damage(value + " is out of range");
        }
        return value;
    }

    public int smallNumber() throws DamagedDataException {
        long value = number();
        if (value < 0 || value > Integer.MAX_VALUE) {
            throw damage(value + " is out of range");
        }
        return (int) value;
    }

    /** The number of items or bytes that follow, which is safe to allocate for. */
    public int count() throws DamagedDataException {
        int count = smallNumber();
        if (count > in.readableBytes()) {
            throw damage(count + " items are announced but " + in.readableBytes() + " bytes remain");
        }
        return count;
    }

    public long signed() throws DamagedDataException {
        long zigzag = number();
        return zigzag >>> 1 ^ -(zigzag & 1);
    }

    public boolean flag() throws DamagedDataException {
        return number() != 0;
    }

    public byte[] bytes() throws DamagedDataException {
        byte[] value = new byte[count()];
        in.readBytes(value);
        return value;
    }

    public String text() throws DamagedDataException {
        return in.readCharSequence(count(), UTF_8).toString();
    }

    public Map<String, String> textMap() throws DamagedDataException {
        Map<String, String> map = new TreeMap<>();
        for (int left = count(); left > 0; left--) {
            map.put(text(), text());
        }
        return Collections.unmodifiableMap(map);
    }

    public <T> List<T> list(ItemReader<T> item) throws DamagedDataException {
        List<T> items = new ArrayList<>();
        for (int left = count(); left > 0; left--) {
            items.add(item.read(this));
        }
        return List.copyOf(items);
    }

    /** The fields of one group. Those that the caller leaves unread are passed over. */
    public FieldReader group() throws DamagedDataException {
        return new FieldReader(in.readSlice(count()), source);
    }

    /** Reads sections to the end, refusing an unknown one unless it was written as optional. */
    public void sections(SectionHandler handler) throws DamagedDataException {
        while (hasMore()) {
            int head = smallNumber();
            if (!handler.read(head >>> 1, group()) && (head & 1) != 0) {
                throw new DamagedDataException(source + " holds section " + (head >>> 1)
                        + ", which this release cannot read. Use the newer release that wrote it");
            }
        }
    }

    /** For a record that has all its fields in one section. */
    public <T> T onlySection(int tag, ItemReader<T> reader) throws DamagedDataException {
        List<T> found = new ArrayList<>();
        sections((next, fields) -> next == tag && found.add(reader.read(fields)));
        if (found.size() != 1) {
            throw damage("it has " + found.size() + " main sections");
        }
        return found.get(0);
    }

    public DamagedDataException damage(String problem) {
        return new DamagedDataException(source + " is damaged: " + problem);
    }
}
