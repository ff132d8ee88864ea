package io.vela.http;

import io.vela.broker.admin.Admin;
import io.vela.broker.admin.BookieAdmin;
import io.vela.broker.archive.Archives;
import io.vela.broker.auth.Authorizer;
import io.vela.broker.catalog.Catalog;
import io.vela.broker.cluster.BrokerInfo;
import io.vela.broker.cluster.Ownership;
import io.vela.broker.control.Pulse;
import io.vela.broker.ownership.Coordination;
import io.vela.functions.admin.FunctionAdmin;
import io.vela.metrics.Metrics;
import io.vela.sql.query.Queries;
import io.vela.sql.table.ExportControl;
import io.vela.sql.table.TopicTables;
import java.util.Optional;

/**
 * What the routes work on.
 *
 * @param cluster empty for a server that is alone
 */
public record Backend(
        Catalog catalog,
        Admin admin,
        Archives archives,
        BookieAdmin bookies,
        FunctionAdmin functions,
        TopicTables tables,
        Queries queries,
        Pulse.Source pulse,
        ExportControl exports,
        Metrics metrics,
        Ownership ownership,
        Optional<Coordination> cluster,
        Authorizer authorizer,
        String version,
        HealthChecks health,
        Host host) {
    BrokerInfo self() {
        return ownership.self();
    }
}
