package org.kubeflow.profiles.observability;

import io.quarkus.logging.LoggingFilter;
import java.util.logging.Filter;
import java.util.logging.LogRecord;
import org.jboss.logmanager.ExtLogRecord;
import org.kubeflow.profiles.api.Syntax;

/** Text from the cluster, such as an object's name, must neither forge a log line nor steer a terminal. */
@LoggingFilter(name = "one-line")
public final class OneLineLogs implements Filter {
    @Override
    @SuppressWarnings("deprecation") // Its successor needs the handler's formatter.
    public boolean isLoggable(LogRecord record) {
        if (record instanceof ExtLogRecord extended && extended.getMessage() != null) {
            extended.setMessage(Syntax.oneLine(extended.getFormattedMessage()), ExtLogRecord.FormatStyle.NO_FORMAT);
        }
        return true;
    }
}
