# frozen_string_literal: true

require "sqlite3"

# Joins, groups and sorts in SQLite.
class SqliteWorkload
  def initialize
    @database = SQLite3::Database.new(":memory:")
    @database.execute("CREATE TABLE items (id INTEGER PRIMARY KEY, name TEXT, price REAL)")
    10_000.times do |i|
      @database.execute("INSERT INTO items VALUES (?, ?, ?)",
                        [i, "item #{i * 7919 % 1000}", i / 7.0])
    end
  end

  def run
    @database.execute(<<~SQL)
      SELECT a.name, sum(b.price) FROM items a JOIN items b ON b.id = a.id * 31 % 10000
      WHERE a.name LIKE '%m %' GROUP BY a.name ORDER BY 2
    SQL
  end
end
