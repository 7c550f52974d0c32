# frozen_string_literal: true

# Bound by sweeping: objects that die at once, so each collection frees nearly everything.

def label(id)
  fields = { id: id, name: "item #{id}", padding: "." * 700 }
  fields.map { |key, value| "#{key}=#{value}" }.join("&")
end

# A heap with room in it, as a long-running process has, makes each sweep a long one.
Array.new(200_000) { |id| [id] }

bytes = (1..400_000).sum { |id| label(id).bytesize }
puts "#{bytes} bytes made and dropped, #{GC.count} collections"
