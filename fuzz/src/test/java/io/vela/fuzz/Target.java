package io.vela.fuzz;

import java.io.IOException;
import java.util.List;

/** One parser under fuzzing. */
public interface Target {
    /** What the product's own writers make. The first byte of an input says what the rest is. */
    List<byte[]> validInputs() throws IOException;

    /** Parses an input that is not empty, and says whether it was accepted. Whatever is thrown is a finding. */
    boolean accepts(byte[] input) throws IOException;
}
