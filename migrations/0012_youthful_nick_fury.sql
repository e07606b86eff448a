CREATE TABLE "forks" (
	"objective_id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"ancestors" text NOT NULL,
	"widget_session_id" text COLLATE "C"
);
--> statement-breakpoint
CREATE TABLE "inherited_files" (
	"objective_id" text COLLATE "C" NOT NULL,
	"file_id" text COLLATE "C" NOT NULL,
	CONSTRAINT "inherited_files_objective_id_file_id_pk" PRIMARY KEY("objective_id","file_id")
);
--> statement-breakpoint
ALTER TABLE "forks" ADD CONSTRAINT "forks_objective_id_objectives_id_fk" FOREIGN KEY ("objective_id") REFERENCES "public"."objectives"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "inherited_files" ADD CONSTRAINT "inherited_files_objective_id_objectives_id_fk" FOREIGN KEY ("objective_id") REFERENCES "public"."objectives"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "inherited_files" ADD CONSTRAINT "inherited_files_file_id_files_id_fk" FOREIGN KEY ("file_id") REFERENCES "public"."files"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "forks_by_session" ON "forks" USING btree ("widget_session_id") WHERE "forks"."widget_session_id" is not null;--> statement-breakpoint
CREATE INDEX "inherited_files_by_file" ON "inherited_files" USING btree ("file_id");