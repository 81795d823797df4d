#pragma once

#include "core/base/Bytes.h"
#include "core/base/Control.h"

#include <map>
#include <optional>
#include <vector>

struct sqlite3;      // NOLINT(readability-identifier-naming): SQLite's
struct sqlite3_stmt; // NOLINT(readability-identifier-naming): SQLite's

namespace ts::traces {

/// The stored rows of a stranger's SQLite file. Nothing is written, no SQL of the file is run, and the work is in
/// proportion to the file's size. Damage is thrown as an Error.
class Database {
public:
    class Rows;

    static bool isAtStartOf(const Bytes& file);

    /// SQLite opens the file again, by its path.
    Database(const Bytes& file, const Control& control);
    Database(const Database&) = delete;
    Database& operator=(const Database&) = delete;

    /// Whether a table or view has this name, in any letter case. A `*` at its end stands for any rest.
    bool has(std::string_view name) const;
    /// These columns of a table, which has no rows if it is absent. An absent column is NULL, but the first `needed`
    /// must be there.
    Rows rows(const std::string& table, std::vector<std::string_view> columns, std::size_t needed);
    /// Roughly, the share of the file that has been read.
    double fraction() const;

private:
    using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

    void checkSize(const Bytes& file);
    void open();
    void readSchema();
    Rows query(const std::string& sql, const std::string& table, std::vector<std::string_view> columns);
    bool mustStop();
    [[noreturn]] void fail(const std::string& place) const;

    std::string m_path;
    const Control& m_control;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> m_connection;
    /// By name in lower case, whether it has pages of its own, which a view and a virtual table have not.
    std::map<std::string, bool, std::less<>> m_tables;
    std::int64_t m_pages = 0;
    /// Pages that lead to one another can make a small file seem endless.
    std::int64_t m_pagesFetched = 0;
    std::int64_t m_bytesLeft = 0;
};

class Database::Rows {
public:
    /// Goes to the next row, if there is one.
    bool next();
    /// Nothing for NULL. Any other type is an Error.
    std::optional<std::int64_t> integer(int column) const;
    /// It lasts until the next row, and need not be UTF-8.
    std::optional<std::string_view> text(int column) const;
    std::string place() const;
    [[noreturn]] void fail(const std::string& cause) const;

private:
    friend Database;
    Rows(Database& database, Statement statement, std::string table, std::vector<std::string_view> columns);
    void spend(std::int64_t bytes) const;

    Database* m_database;
    Statement m_statement;
    std::string m_table;
    std::vector<std::string_view> m_columns;
    std::int64_t m_row = 0;
};

} // namespace ts::traces
