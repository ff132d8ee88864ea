package io.vela.cli.command;

/** The reader of standard output has had enough, as {@code head} does. The command ends, and that is no failure. */
public final class OutputClosed extends RuntimeException {
    private static final long serialVersionUID = 1L;
}
