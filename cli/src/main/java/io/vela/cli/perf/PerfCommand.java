package io.vela.cli.perf;

import io.vela.cli.command.Terminal;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;

/** {@code vela perf}, with the commands and options of {@code pulsar-perf}. */
public final class PerfCommand {
    private PerfCommand() {}

    public static CommandSpec specFor(Terminal terminal) {
        CommandSpec root = CommandSpec.create().name("vela perf");
        root.usageMessage().description("Puts a load on a server, and prints rates and latency percentiles.");
        for (Object command : List.of(new ProduceLoad(terminal), new ConsumeLoad(terminal), new ReadLoad(terminal))) {
            CommandSpec spec = CommandSpec.forAnnotatedObject(command);
            // Or an option that Vela lacks, such as -txn, would be read as -t xn.
            spec.parser().posixClusteredShortOptionsAllowed(false);
            root.addSubcommand(spec.name(), spec);
        }
        return root;
    }
}
