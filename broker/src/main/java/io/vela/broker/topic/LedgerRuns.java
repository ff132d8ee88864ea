package io.vela.broker.topic;

import io.vela.broker.control.LedgerRun;
import io.vela.broker.control.LedgerRun.Tier;
import io.vela.log.ledger.Ledgers;
import io.vela.log.root.LedgerSummary;
import io.vela.log.root.SealedLedger;
import java.util.ArrayList;
import java.util.List;

/** Outlines a topic's ledgers in a list that stays short. It runs on the topic's loop. */
final class LedgerRuns {
    /** Past this many ledgers, neighbours are joined. */
    private static final int RUNS = 500;

    private LedgerRuns() {}

    static List<LedgerRun> of(Topic topic) {
        Ledgers ledgers = topic.log().ledgers();
        int ledgersInRun = (ledgers.sealed().size() + RUNS - 1) / RUNS;
        List<LedgerRun> runs = new ArrayList<>();
        for (SealedLedger ledger : ledgers.sealed()) {
            Tier tier = ledger.cold() == null ? Tier.HOT : ledger.isHot() ? Tier.BOTH : Tier.COLD;
            LedgerRun own = runOf(ledger.summary(), tier, false);
            int last = runs.size() - 1;
            if (last >= 0 && runs.get(last).tier() == tier && runs.get(last).ledgers() < ledgersInRun) {
                runs.set(last, runs.get(last).plus(own));
            } else {
                runs.add(own);
            }
        }
        if (ledgers.open().entries() > 0) {
            runs.add(runOf(ledgers.open(), Tier.HOT, true));
        }
        return runs;
    }

    private static LedgerRun runOf(LedgerSummary ledger, Tier tier, boolean open) {
        return new LedgerRun(
                ledger.id(),
                ledger.id(),
                1,
                ledger.messages(),
                ledger.bytes(),
                ledger.firstBrokerTimeMs(),
                ledger.lastBrokerTimeMs(),
                tier,
                open);
    }
}
