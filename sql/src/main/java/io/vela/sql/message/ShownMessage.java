package io.vela.sql.message;

import static java.util.Objects.requireNonNull;

import io.vela.sql.decode.MessageColumn;
import io.vela.sql.decode.TableShape;
import io.vela.sql.type.Texts;
import io.vela.sql.type.Type;
import io.vela.sql.type.Type.Field;
import io.vela.sql.type.Type.Struct;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One message for a person to read, cut to a size that a page can carry.
 *
 * @param value as text; as JSON if its schema has fields
 * @param cut whether the key, the properties or the value lack their end
 * @param problem why it could not be decoded in full
 */
public record ShownMessage(
        String id,
        long publishTime,
        @Nullable Long eventTime,
        String producer,
        @Nullable String key,
        Map<String, String> properties,
        @Nullable String value,
        boolean json,
        boolean cut,
        @Nullable String problem) {
    private static final int MAX_VALUE_CHARS = 32 << 10;
    private static final int MAX_TEXT_CHARS = 1 << 10;
    private static final int MAX_PROPERTIES = 32;

    /** @param row of all columns */
    static ShownMessage of(TableShape shape, @Nullable Object[] row, @Nullable String problem) {
        Cutter cutter = new Cutter();
        List<Field> fields = shape.columns().subList(0, shape.indexOf(MessageColumn.KEY));
        boolean json = fields.size() != 1 || !fields.get(0).name().equals(TableShape.VALUE);
        Object whole = json ? Arrays.copyOf(row, fields.size()) : row[0];
        Type type = json ? new Struct(fields) : fields.get(0).type();
        boolean nested = !(type instanceof Type.Plain || type instanceof Type.Decimal);
        String value = whole == null
                ? null
                : cutter.cut(nested ? Texts.json(whole, type) : Texts.spelled(whole, type), MAX_VALUE_CHARS);
        Map<String, String> properties = new LinkedHashMap<>();
        if (row[shape.indexOf(MessageColumn.PROPERTIES)] instanceof Map<?, ?> all) {
            cutter.hasCut |= all.size() > MAX_PROPERTIES;
            all.entrySet().stream()
                    .limit(MAX_PROPERTIES)
                    .forEach(each -> properties.put(
                            cutter.cut(each.getKey(), MAX_TEXT_CHARS), cutter.cut(each.getValue(), MAX_TEXT_CHARS)));
        }
        Object key = row[shape.indexOf(MessageColumn.KEY)];
        return new ShownMessage(
                String.valueOf(row[shape.indexOf(MessageColumn.MESSAGE_ID)]),
                (Long) requireNonNull(row[shape.indexOf(MessageColumn.PUBLISH_TIME)]),
                (Long) row[shape.indexOf(MessageColumn.EVENT_TIME)],
                cutter.cut(String.valueOf(row[shape.indexOf(MessageColumn.PRODUCER_NAME)]), MAX_TEXT_CHARS),
                key == null ? null : cutter.cut(key, MAX_TEXT_CHARS),
                properties,
                value,
                nested,
                cutter.hasCut,
                problem);
    }

    private static final class Cutter {
        boolean hasCut;

        String cut(Object value, int maxChars) {
            String text = value.toString();
            if (text.length() <= maxChars) {
                return text;
            }
            hasCut = true;
            return text.substring(0, Character.isHighSurrogate(text.charAt(maxChars - 1)) ? maxChars - 1 : maxChars);
        }
    }
}
