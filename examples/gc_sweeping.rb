# frozen_string_literal: true

# Bound by sweeping: objects that die at once, so each collection frees nearly everything.

def label(id)
  fields = { id: id, name: "item #{id}", padding: "." * 700 }
  fields.map { |key, value| "#{key}=#{value}" }.join("&")
end

# These grow old, and minor collections don't mark them again.
cache = Array.new(200_000) { |id| [id] }

bytes = (1..400_000).sum { |id| label(id).bytesize }
puts "#{cache.size} arrays kept, #{bytes} bytes dropped, #{GC.count} collections"
