#include "core/traces/Database.h"

#include "core/base/Error.h"
#include "core/base/Text.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

namespace ts::traces {
namespace {

constexpr std::string_view sqliteMagic{"SQLite format 3\0", 16};
constexpr int longestCell = 256 << 20;
constexpr int longestDefinition = 1 << 20;
constexpr int fetchesForEachPage = 32;
constexpr const char* endless = "it yields more than a file of its size can hold";

/// SQLite takes no lock on an immutable file, and neither looks for a journal beside it nor makes one.
std::string immutableUri(const std::string& path) {
    std::string uri = path.starts_with('/') ? "file:" : "file:./";
    for (const char c : path)
        uri += isLetter(c) || isDigit(c) ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    return uri + "?mode=ro&immutable=1";
}

} // namespace

bool Database::isAtStartOf(const Bytes& file) {
    return file.head(sqliteMagic.size()) == sqliteMagic;
}

Database::Database(const Bytes& file, const Control& control)
    : m_path(file.path()), m_control(control), m_connection(nullptr, sqlite3_close),
      m_bytesLeft(2 * static_cast<std::int64_t>(file.size()) + longestDefinition) {
    checkSize(file);
    open();
    readSchema();
}

/// SQLite would call a cut file only "malformed", and read the missing end of a last page as zeros.
void Database::checkSize(const Bytes& file) {
    file.require(0, 100, "the SQLite header");
    const std::string header = file.read(0, 100);
    const auto wordAt = [&](std::size_t at) { return __builtin_bswap32(load<std::uint32_t>(&header[at])); };
    const std::uint64_t pageSize = wordAt(16) >> 16U == 1 ? 65'536 : wordAt(16) >> 16U;
    if (pageSize < 512 || !std::has_single_bit(pageSize))
        throwDamaged(m_path, "byte 16", "its pages cannot have " + counted(static_cast<int>(pageSize), "byte"));
    const bool knowsPages = wordAt(28) != 0 && wordAt(24) == wordAt(92);
    const std::uint64_t pages = knowsPages ? wordAt(28) : (file.size() + pageSize - 1) / pageSize;
    m_pages = static_cast<std::int64_t>(pages);
    if (pages * pageSize > file.size())
        throwDamaged(m_path, "byte " + std::to_string(file.size()),
                     "it ends here, but its pages take " + counted(m_pages * static_cast<int>(pageSize), "byte"));
}

void Database::open() {
    sqlite3* connection = nullptr;
    const int status = sqlite3_open_v2(immutableUri(m_path).c_str(), &connection,
                                       SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
    m_connection.reset(connection);
    if (status != SQLITE_OK)
        throw Error({.file = m_path, .cause = std::string("SQLite cannot open it: ") + sqlite3_errstr(status)});
    sqlite3_db_config(connection, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    for (const int feature :
         {SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_TRIGGER})
        sqlite3_db_config(connection, feature, 0, nullptr);
    sqlite3_drop_modules(connection, nullptr);
    sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, longestCell);
    sqlite3_limit(connection, SQLITE_LIMIT_SQL_LENGTH, longestDefinition);
    // SQLite reads sqlite_stat1 unasked, and would work out a generated column of it. So no definition with an operator
    // or a function's argument may load. On a defensive, read-only connection, "writable" only means that the others
    // load all the same.
    sqlite3_limit(connection, SQLITE_LIMIT_EXPR_DEPTH, 1);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, nullptr);
    sqlite3_progress_handler(
        connection, 1000, [](void* self) { return static_cast<Database*>(self)->mustStop() ? 1 : 0; }, this);
    if (sqlite3_exec(connection, "PRAGMA cell_size_check = 1; PRAGMA mmap_size = 0", nullptr, nullptr, nullptr) !=
        SQLITE_OK)
        fail("the list of tables");
}

void Database::readSchema() {
    Rows entries =
        query("SELECT type, name, rootpage FROM sqlite_master", "sqlite_master", {"type", "name", "rootpage"});
    while (entries.next())
        if (const std::optional<std::string_view> type = entries.text(0); type == "table" || type == "view")
            m_tables[lowerCase(entries.text(1).value_or(""))] = type == "table" && entries.integer(2) > 0;
}

bool Database::has(std::string_view name) const {
    if (!name.ends_with('*'))
        return m_tables.contains(lowerCase(name));
    const std::string start = lowerCase(name.substr(0, name.size() - 1));
    const auto found = m_tables.lower_bound(start);
    return found != m_tables.end() && found->first.starts_with(start);
}

Database::Rows Database::rows(const std::string& table, std::vector<std::string_view> columns, std::size_t needed) {
    if (!has(table))
        return {*this, Statement(nullptr, sqlite3_finalize), table, {}};
    const auto refuse = [&](const std::string& cause) {
        throw Error({m_path, "table " + table, cause, "export the profile again"});
    };
    // The list of tables may lie. This call fails for a view without looking into it, and for a table that did not
    // load.
    if (!m_tables[lowerCase(table)] ||
        sqlite3_table_column_metadata(m_connection.get(), "main", table.c_str(), nullptr, nullptr, nullptr, nullptr,
                                      nullptr, nullptr) != SQLITE_OK)
        refuse("it is no plain table, and SQL in a file is never run");
    std::set<std::string> stored;
    for (Rows info = query("PRAGMA main.table_xinfo(" + table + ")", table, {}); info.next();) {
        if (info.integer(6) != 0)
            refuse("it has a generated column, and SQL in a file is never run");
        stored.insert(lowerCase(info.text(1).value_or("")));
    }
    std::vector<std::string> terms;
    for (const std::string_view column : columns) {
        const bool isStored = stored.contains(lowerCase(column));
        if (!isStored && terms.size() < needed)
            refuse("it has no column " + std::string(column));
        terms.push_back(isStored ? "[" + std::string(column) + "]" : "NULL");
    }
    return query("SELECT " + join(terms, ", ") + " FROM main." + table + " NOT INDEXED", table, std::move(columns));
}

Database::Rows Database::query(const std::string& sql, const std::string& table,
                               std::vector<std::string_view> columns) {
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v2(m_connection.get(), sql.c_str(), -1, &statement, nullptr) != SQLITE_OK)
        fail("table " + table);
    return {*this, Statement(statement, sqlite3_finalize), table, std::move(columns)};
}

double Database::fraction() const {
    return std::min(1.0, static_cast<double>(m_pagesFetched) / static_cast<double>(m_pages));
}

bool Database::mustStop() {
    for (const int counter : {SQLITE_DBSTATUS_CACHE_HIT, SQLITE_DBSTATUS_CACHE_MISS}) {
        int count = 0;
        int highest = 0;
        sqlite3_db_status(m_connection.get(), counter, &count, &highest, 1);
        m_pagesFetched += count;
    }
    return m_control.stop.stop_requested() || m_pagesFetched > fetchesForEachPage * (m_pages + 32);
}

void Database::fail(const std::string& place) const {
    m_control.check();
    throwDamaged(m_path, place,
                 sqlite3_errcode(m_connection.get()) == SQLITE_INTERRUPT ? endless
                                                                         : sqlite3_errmsg(m_connection.get()));
}

Database::Rows::Rows(Database& database, Statement statement, std::string table, std::vector<std::string_view> columns)
    : m_database(&database), m_statement(std::move(statement)), m_table(std::move(table)),
      m_columns(std::move(columns)) {}

bool Database::Rows::next() {
    constexpr int smallestRow = 6;
    const int status = m_statement ? sqlite3_step(m_statement.get()) : SQLITE_DONE;
    if (status == SQLITE_DONE)
        return false;
    ++m_row;
    if (status != SQLITE_ROW)
        m_database->fail(place());
    spend(smallestRow);
    if (m_row % 65'536 == 0)
        m_database->m_control.report(m_database->fraction());
    return true;
}

std::optional<std::int64_t> Database::Rows::integer(int column) const {
    sqlite3_value* const value = sqlite3_column_value(m_statement.get(), column);
    const int type = sqlite3_value_type(value);
    if (type != SQLITE_INTEGER && type != SQLITE_NULL)
        fail("its " + std::string(m_columns.at(column)) + " is no integer");
    return type == SQLITE_NULL ? std::nullopt : std::optional<std::int64_t>(sqlite3_value_int64(value));
}

std::optional<std::string_view> Database::Rows::text(int column) const {
    const auto* const start = reinterpret_cast<const char*>(sqlite3_column_text(m_statement.get(), column));
    if (!start)
        return std::nullopt;
    const int size = sqlite3_column_bytes(m_statement.get(), column);
    spend(size);
    return std::string_view(start, size);
}

void Database::Rows::spend(std::int64_t bytes) const {
    m_database->m_bytesLeft -= bytes;
    if (m_database->m_bytesLeft < 0)
        fail(endless);
}

std::string Database::Rows::place() const {
    return "row " + std::to_string(m_row) + " of " + m_table;
}

void Database::Rows::fail(const std::string& cause) const {
    throwDamaged(m_database->m_path, place(), cause);
}

} // namespace ts::traces
