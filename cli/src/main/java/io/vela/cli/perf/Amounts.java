package io.vela.cli.perf;

import io.vela.cli.command.Commands;
import io.vela.settings.Quantities;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.ITypeConverter;

/** Reads the values of options, and refuses those out of range. */
final class Amounts {
    private static final int MAX_COUNT = 1_000_000;

    private Amounts() {}

    static final class Count implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            return Commands.convert(text, number -> (int) within(number(number), 1, MAX_COUNT, "1 to " + MAX_COUNT));
        }
    }

    static final class CountOrZero implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            return text.equals("0") ? Integer.valueOf(0) : new Count().convert(text);
        }
    }

    static final class Rate implements ITypeConverter<Double> {
        @Override
        public Double convert(String text) {
            return Commands.convert(
                    text, rate -> number(rate) == 0 ? 0.0 : within(number(rate), 0.001, 1e9, "0, or 0.001 to 1e9"));
        }
    }

    static final class Bytes implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            return Commands.convert(text, size ->
                    (int) within((double) Quantities.bytes(size, 1), 0, 1 << 28, "0 to 256M"));
        }
    }

    /** In nanoseconds. A bare number counts seconds, and a negative one means none. */
    static final class Time implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            return nanoseconds(text, TimeUnit.SECONDS);
        }
    }

    /** The same, but a bare number counts milliseconds. */
    static final class ShortTime implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            return nanoseconds(text, TimeUnit.MILLISECONDS);
        }
    }

    private static long nanoseconds(String text, TimeUnit bareUnit) {
        return Commands.convert(text, time -> Math.max(0L, Quantities.duration(time, bareUnit, TimeUnit.NANOSECONDS)));
    }

    private static double number(String text) {
        if (!text.matches("-?\\d+(\\.\\d+)?(e\\d+)?")) {
            throw new IllegalArgumentException("expected a number");
        }
        return Double.parseDouble(text);
    }

    private static double within(double value, double least, double most, String range) {
        if (value < least || value > most) {
            throw new IllegalArgumentException("expected " + range);
        }
        return value;
    }
}
